INSERT dbo.tags VALUES ('down', N'written during the upgrade');
GO
EXEC dbo.reprice 5;
GO
INSERT dbo.customers VALUES (9, N'ivy@example.com', N'ivy', N'secret');
INSERT dbo.orders VALUES (9, 1, 9, 109, 9.99, '2024-09-09T09:09:09.009', 1);
UPDATE dbo.orders SET total = total + 1 WHERE id = 1;
DELETE dbo.orders WHERE id = 2;
UPDATE dbo.tags SET code = 'AB' WHERE code = 'ab';
GO
EXEC sp_rename 'dbo.tags.label', 'caption', 'COLUMN';
GO
INSERT dbo.tags VALUES ('new', N'written after a rename');
