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
