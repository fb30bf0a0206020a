CREATE TABLE dbo.north (id int PRIMARY KEY, city nvarchar(20));
INSERT dbo.north VALUES (1, N'Oslo'), (2, N'Umeå');
ALTER TABLE dbo.north ENABLE CHANGE_TRACKING;
GO
CREATE TABLE dbo.south (id int PRIMARY KEY, city nvarchar(20));
INSERT dbo.south VALUES (11, N'Rome'), (12, N'Faro');
ALTER TABLE dbo.south ENABLE CHANGE_TRACKING;
GO
CREATE TABLE dbo.stock (id int PRIMARY KEY, units int NOT NULL);
INSERT dbo.stock VALUES (1, 10), (2, 20);
ALTER TABLE dbo.stock ENABLE CHANGE_TRACKING;
GO
CREATE TABLE dbo.notes (id int PRIMARY KEY, body nvarchar(20));
INSERT dbo.notes VALUES (1, N'one'), (2, N'two');
ALTER TABLE dbo.notes ENABLE CHANGE_TRACKING;
GO
INSERT dbo.notes VALUES (3, N'three');
DELETE dbo.notes WHERE id = 2;
