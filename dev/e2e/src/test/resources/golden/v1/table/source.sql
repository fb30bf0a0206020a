CREATE TABLE dbo.customers (id int PRIMARY KEY, email nvarchar(40) NOT NULL CONSTRAINT one_email UNIQUE, nick nvarchar(20), password nvarchar(20), fax int);
INSERT dbo.customers VALUES (1, N'ann@example.com', N'Änn', N'secret', 1), (2, N'bob@example.com', NULL, N'secret', 2);
ALTER TABLE dbo.customers ENABLE CHANGE_TRACKING;
GO
CREATE TABLE dbo.orders (id int, line smallint, customer int NOT NULL CONSTRAINT ordered_by REFERENCES dbo.customers (id), receipt int NOT NULL CONSTRAINT one_receipt UNIQUE, total decimal(9,2), placed datetime2(3), paid bit, PRIMARY KEY (id, line));
INSERT dbo.orders VALUES (1, 1, 1, 101, 1.50, '2024-01-01T01:02:03.456', 1), (2, 1, 2, 102, -2.25, NULL, 0), (3, 1, 1, 103, 3, NULL, NULL), (4, 1, 2, 104, 4, NULL, 1), (5, 1, 1, 105, 5, NULL, 0), (6, 1, 2, 106, 6, NULL, 1);
ALTER TABLE dbo.orders ENABLE CHANGE_TRACKING;
GO
CREATE TABLE dbo.tags (code varchar(10) PRIMARY KEY, label nvarchar(40));
INSERT dbo.tags VALUES ('ab', N'one'), ('cd', N'two');
ALTER TABLE dbo.tags ENABLE CHANGE_TRACKING;
GO
CREATE UNIQUE INDEX one_nick ON dbo.customers (nick) WHERE nick IS NOT NULL;
GO
ALTER TABLE dbo.customers DROP COLUMN fax;
GO
BEGIN TRANSACTION;
INSERT dbo.customers VALUES (3, N'cy@example.com', NULL, N'secret');
UPDATE dbo.orders SET paid = 1 WHERE id = 2;
DELETE dbo.tags WHERE code = 'cd';
INSERT dbo.tags VALUES ('ef', N'three');
COMMIT;
GO
BEGIN TRANSACTION;
INSERT dbo.orders VALUES (0, 1, 3, 100, 0, NULL, 0);
UPDATE dbo.orders SET total = total * 2 WHERE id IN (1, 4, 5);
DELETE dbo.orders WHERE id = 3;
COMMIT;
GO
DELETE dbo.orders WHERE id = 6;
