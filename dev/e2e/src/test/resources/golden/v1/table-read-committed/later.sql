INSERT dbo.notes VALUES (3, N'three');
GO
DELETE dbo.notes WHERE id = 1;
