INSERT dbo.north VALUES (3, N'Tromsø');
GO
DELETE dbo.south WHERE id = 11;
UPDATE dbo.north SET city = N'Bodø' WHERE id = 1;
UPDATE dbo.stock SET units = 0 WHERE id = 1;
DELETE dbo.stock WHERE id = 2;
INSERT dbo.notes VALUES (4, N'four');
DELETE dbo.notes WHERE id = 1;
