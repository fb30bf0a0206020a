CREATE SCHEMA ctsync;
GO
CREATE TABLE ctsync.ctsync_copies ([destination_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sweeper_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [state] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([destination_id], [source_id]));
INSERT INTO ctsync.ctsync_copies VALUES (N'64ecce796a1fa8a5f0d8602304dc275c', N'534457dd655a76ccf304b5f52f235cfb', N'', N'{"feed":{"table":{"schema":"dbo","table":"notes"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"notes"}}},"generation":1798525197723,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'e65f7f779fc9b4a649f006108f078c99', N'b796cfc4e18fd32517ff683656cf9900', N'', N'{"feed":{"table":{"schema":"dbo","table":"cities"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"north"}}},"generation":1798525197723,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'e65f7f779fc9b4a649f006108f078c99', N'd8c3a2566f269b984b4943c996de9845', N'', N'{"feed":{"table":{"schema":"dbo","table":"cities"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"south"}}},"generation":1798525197723,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'f0b5bc5aa600622d47cc2f03002960bb', N'e03f25b5a3f8f443f99e79181b2973d7', N'', N'{"feed":{"table":{"schema":"dbo","table":"stock"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"stock"}}},"generation":1798525197723,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');
GO
CREATE TABLE ctsync.ctsync_format ([version] int NOT NULL, PRIMARY KEY CLUSTERED ([version]));
INSERT INTO ctsync.ctsync_format VALUES (1);
GO
CREATE TABLE ctsync.ctsync_log ([logged_at] datetime2(3) NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [table_name] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [from_version] bigint NOT NULL, [to_version] bigint NOT NULL, [rows_inserted] bigint NOT NULL, [rows_updated] bigint NOT NULL, [rows_deleted] bigint NOT NULL, [lag_ms] bigint NOT NULL, [status] nvarchar(16) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [detail] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL);
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:58.804', N'sink', N'dbo.stock', 0, 0, 0, 0, 1, 0, N'SWEPT', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:58.854', N'sink', N'dbo.cities', 0, 0, 4, 0, 0, 1129, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:58.856', N'sink', N'dbo.notes', 0, 0, 2, 0, 0, 1129, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:58.858', N'sink', N'dbo.stock', 0, 0, 1, 1, 0, 1129, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:58.859', N'sink', N'p.all', 0, 0, 0, 0, 0, 0, N'CONSISTENT', N'Every table is copied, and its constraints are in force.');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:58.927', N'sink', N'dbo.notes', 0, 0, 0, 0, 0, 0, N'OK', N'2 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:58.931', N'sink', N'dbo.stock', 0, 0, 0, 0, 0, 0, N'OK', N'2 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:59.628', N'sink', N'dbo.notes', 1, 2, 1, 0, 1, 170, N'APPLIED', N'');
CREATE INDEX [ctsync_log_time] ON ctsync.ctsync_log ([logged_at]);
CREATE INDEX [ctsync_log_version] ON ctsync.ctsync_log ([to_version]);
GO
CREATE TABLE ctsync.ctsync_offsets ([id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [topic] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [kafka_partition] int NOT NULL, [next_offset] bigint NOT NULL, [stamps] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO ctsync.ctsync_offsets VALUES (N'29010bd76be60d3afec01e3d4610cfa8', N'sink', N'p.all', 0, 33, N'{"timestamp":0,"tables":{},"mark":{"run":1798525197666,"sequence":33},"standing":{"version":2,"reached":2}}');
GO
CREATE TABLE ctsync.ctsync_publications ([id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [topic] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [state] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO ctsync.ctsync_publications VALUES (N'c0a2a0f901c5114c1fe0cdc4e0e43d90', N'sink', N'p.all', N'{"consistent":true,"members":[{"schema":"dbo","table":"cities"},{"schema":"dbo","table":"notes"},{"schema":"dbo","table":"cities"},{"schema":"dbo","table":"stock"}],"copying":[],"left":[],"suspended":[],"made":[],"edges":[]}');
GO
CREATE TABLE ctsync.ctsync_tables ([destination_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [destination_table] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_table] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [revision] bigint NOT NULL, [links] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([destination_id], [source_id]));
INSERT INTO ctsync.ctsync_tables VALUES (N'64ecce796a1fa8a5f0d8602304dc275c', N'534457dd655a76ccf304b5f52f235cfb', N'dbo.notes', N'ctsync_golden.dbo.notes', 1, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"notes"}},"createdBySink":true,"tableCreated":1798525197620,"generation":1798525197723,"definition":1798525197723,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"body","column":"body","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES (N'e65f7f779fc9b4a649f006108f078c99', N'b796cfc4e18fd32517ff683656cf9900', N'dbo.cities', N'ctsync_golden.dbo.north', 2, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"north"}},"createdBySink":true,"tableCreated":1798525197567,"generation":1798525197723,"definition":1798525197723,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"city","column":"city","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES (N'e65f7f779fc9b4a649f006108f078c99', N'd8c3a2566f269b984b4943c996de9845', N'dbo.cities', N'ctsync_golden.dbo.south', 2, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"south"}},"createdBySink":true,"tableCreated":1798525197580,"generation":1798525197723,"definition":1798525197723,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"city","column":"city","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES (N'f0b5bc5aa600622d47cc2f03002960bb', N'e03f25b5a3f8f443f99e79181b2973d7', N'dbo.stock', N'ctsync_golden.dbo.stock', 1, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"stock"}},"createdBySink":false,"tableCreated":1798525197587,"generation":1798525197723,"definition":1798525197723,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"units","column":"units","type":"int","collation":null,"nullable":false}]}');
GO
CREATE TABLE dbo.cities ([id] int NOT NULL, [city] nvarchar(20) COLLATE SQL_Latin1_General_CP1_CI_AS NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO dbo.cities VALUES (1, N'Oslo');
INSERT INTO dbo.cities VALUES (11, N'Rome');
INSERT INTO dbo.cities VALUES (12, N'Faro');
INSERT INTO dbo.cities VALUES (2, N'Umeå');
GO
CREATE TABLE dbo.notes ([id] int NOT NULL, [body] nvarchar(20) COLLATE SQL_Latin1_General_CP1_CI_AS NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO dbo.notes VALUES (1, N'one');
INSERT INTO dbo.notes VALUES (3, N'three');
GO
CREATE TABLE dbo.stock ([id] int NOT NULL, [units] bigint NOT NULL, [shelf] varchar(9) COLLATE SQL_Latin1_General_CP1_CI_AS NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO dbo.stock VALUES (1, 10, N'top');
INSERT INTO dbo.stock VALUES (2, 20, NULL);
GO
GO
