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
