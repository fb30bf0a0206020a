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
CREATE TABLE dbo.products (id int PRIMARY KEY, category int NOT NULL, price decimal(12,2) NOT NULL);
INSERT dbo.products VALUES (1, 1, 10), (2, 2, 20);
ALTER TABLE dbo.products ENABLE CHANGE_TRACKING;
GO
-- Lets stored procedures announce their calls, so that a publication can send a call in place of its rows.
-- Run it in the source database, after source-setup.sql. It can be run again. See docs/procedures.md.
IF SCHEMA_ID(N'ctsync') IS NULL
    EXEC (N'CREATE SCHEMA ctsync AUTHORIZATION dbo');
GO
IF OBJECT_ID(N'ctsync.ctsync_calls') IS NULL
    CREATE TABLE ctsync.ctsync_calls (
        id bigint IDENTITY NOT NULL PRIMARY KEY,
        format int NOT NULL,
        called_at datetime2(3) NOT NULL,
        procedure_schema nvarchar(128) NOT NULL,
        procedure_name nvarchar(128) NOT NULL,
        entry_version bigint NOT NULL,
        owns_transaction bit NOT NULL);
GO
IF OBJECT_ID(N'ctsync.ctsync_call_arguments') IS NULL
    CREATE TABLE ctsync.ctsync_call_arguments (
        call_id bigint NOT NULL REFERENCES ctsync.ctsync_calls (id) ON DELETE CASCADE,
        name nvarchar(128) NOT NULL,
        value sql_variant NULL,
        PRIMARY KEY (call_id, name));
GO
IF NOT EXISTS (SELECT 1 FROM sys.change_tracking_tables WHERE object_id = OBJECT_ID(N'ctsync.ctsync_calls'))
    ALTER TABLE ctsync.ctsync_calls ENABLE CHANGE_TRACKING;
GO
CREATE OR ALTER PROCEDURE ctsync.announce_call
    @schema nvarchar(128),
    @procedure nvarchar(128),
    @outer_transactions int,
    @name1 nvarchar(128) = NULL, @value1 sql_variant = NULL,
    @name2 nvarchar(128) = NULL, @value2 sql_variant = NULL,
    @name3 nvarchar(128) = NULL, @value3 sql_variant = NULL,
    @name4 nvarchar(128) = NULL, @value4 sql_variant = NULL,
    @name5 nvarchar(128) = NULL, @value5 sql_variant = NULL,
    @name6 nvarchar(128) = NULL, @value6 sql_variant = NULL,
    @name7 nvarchar(128) = NULL, @value7 sql_variant = NULL,
    @name8 nvarchar(128) = NULL, @value8 sql_variant = NULL,
    @name9 nvarchar(128) = NULL, @value9 sql_variant = NULL,
    @name10 nvarchar(128) = NULL, @value10 sql_variant = NULL
AS
BEGIN
    SET NOCOUNT ON;
    IF @@TRANCOUNT = 0
        THROW 50000, N'Call ctsync.announce_call right after BEGIN TRANSACTION.', 1;

    -- With implicit transactions (option 2), it is the caller who commits.
    DECLARE @owns bit = CASE WHEN @outer_transactions = 0 AND @@TRANCOUNT = 1 AND @@OPTIONS & 2 = 0 THEN 1 ELSE 0 END;
    -- NULL while Change Tracking is off.
    DECLARE @entry bigint = ISNULL(CHANGE_TRACKING_CURRENT_VERSION(), -1);

    INSERT ctsync.ctsync_calls (format, called_at, procedure_schema, procedure_name, entry_version, owns_transaction)
    VALUES (1, SYSUTCDATETIME(), @schema, @procedure, @entry, @owns);
    DECLARE @call bigint = SCOPE_IDENTITY();

    INSERT ctsync.ctsync_call_arguments (call_id, name, value)
    SELECT @call, a.name, a.value
    FROM (VALUES (@name1, @value1), (@name2, @value2), (@name3, @value3), (@name4, @value4), (@name5, @value5),
                 (@name6, @value6), (@name7, @value7), (@name8, @value8), (@name9, @value9), (@name10, @value10))
        AS a (name, value)
    WHERE a.name IS NOT NULL;
END;
GO
-- To the source's user.
GRANT SELECT, VIEW CHANGE TRACKING ON ctsync.ctsync_calls TO ctsync;
GRANT SELECT ON ctsync.ctsync_call_arguments TO ctsync;
GO
-- A procedure that announces its calls. Run source-calls.sql first. See docs/procedures.md.
CREATE OR ALTER PROCEDURE dbo.reprice @percent decimal(5,2), @category int = NULL
AS
BEGIN
    SET XACT_ABORT ON;
    DECLARE @outer int = @@TRANCOUNT;
    BEGIN TRANSACTION;
    EXEC ctsync.announce_call N'dbo', N'reprice', @outer, N'percent', @percent, N'category', @category;
    UPDATE dbo.products SET price = ROUND(price * (100 + @percent) * 0.01, 2)
    WHERE @category IS NULL OR category = @category;
    COMMIT;
END;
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
EXEC dbo.reprice 10, 1;
GO
EXEC dbo.reprice 20;
GO
DELETE dbo.orders WHERE id = 6;
