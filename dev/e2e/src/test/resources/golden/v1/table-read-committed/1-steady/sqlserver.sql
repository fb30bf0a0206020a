CREATE SCHEMA ctsync;
GO
CREATE TABLE ctsync.ctsync_copies ([destination_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sweeper_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [state] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([destination_id], [source_id]));
INSERT INTO ctsync.ctsync_copies VALUES (N'64ecce796a1fa8a5f0d8602304dc275c', N'534457dd655a76ccf304b5f52f235cfb', N'', N'{"feed":{"table":{"schema":"dbo","table":"notes"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"notes"}}},"generation":0,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
GO
CREATE TABLE ctsync.ctsync_format ([version] int NOT NULL, PRIMARY KEY CLUSTERED ([version]));
INSERT INTO ctsync.ctsync_format VALUES (1);
GO
CREATE TABLE ctsync.ctsync_log ([logged_at] datetime2(3) NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [table_name] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [from_version] bigint NOT NULL, [to_version] bigint NOT NULL, [rows_inserted] bigint NOT NULL, [rows_updated] bigint NOT NULL, [rows_deleted] bigint NOT NULL, [lag_ms] bigint NOT NULL, [status] nvarchar(16) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [detail] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL);
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:01.364', N'sink', N'dbo.notes', 1, 1, 2, 0, 0, 71, N'APPLIED', N'');
CREATE INDEX [ctsync_log_time] ON ctsync.ctsync_log ([logged_at]);
CREATE INDEX [ctsync_log_version] ON ctsync.ctsync_log ([to_version]);
GO
CREATE TABLE ctsync.ctsync_offsets ([id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [topic] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [kafka_partition] int NOT NULL, [next_offset] bigint NOT NULL, [stamps] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO ctsync.ctsync_offsets VALUES (N'11571f8b1765cf5816a242f90b940a82', N'sink', N'p.ctsync_golden.dbo.notes', 2, 2, N'{"timestamp":3,"tables":{"534457dd655a76ccf304b5f52f235cfb":{"tableCreated":1798525201040,"generation":1798525201064,"fullCopy":false,"definition":1798525201064,"run":1798525201057,"asOf":1}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'90a716112c80e4b16bdc6417abf1b71b', N'sink', N'p.control', 0, 1, N'{"timestamp":1,"tables":{},"mark":null,"standing":null}');
GO
CREATE TABLE ctsync.ctsync_publications ([id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [topic] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [state] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([id]));
GO
CREATE TABLE ctsync.ctsync_tables ([destination_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [destination_table] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_table] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [revision] bigint NOT NULL, [links] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([destination_id], [source_id]));
INSERT INTO ctsync.ctsync_tables VALUES (N'64ecce796a1fa8a5f0d8602304dc275c', N'534457dd655a76ccf304b5f52f235cfb', N'dbo.notes', N'ctsync_golden.dbo.notes', 1, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"notes"}},"createdBySink":true,"tableCreated":1798525201040,"generation":1798525201064,"definition":1798525201064,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"body","column":"body","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');
GO
CREATE TABLE dbo.notes ([id] int NOT NULL, [body] nvarchar(20) COLLATE SQL_Latin1_General_CP1_CI_AS NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO dbo.notes VALUES (1, N'one');
INSERT INTO dbo.notes VALUES (2, N'two');
GO
GO
