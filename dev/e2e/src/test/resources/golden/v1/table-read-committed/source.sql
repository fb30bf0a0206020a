CREATE TABLE dbo.notes (id int PRIMARY KEY, body nvarchar(20));
ALTER TABLE dbo.notes ENABLE CHANGE_TRACKING;
GO
INSERT dbo.notes VALUES (1, N'one'), (2, N'two');
