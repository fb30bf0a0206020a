CREATE SCHEMA ctsync;
GO
CREATE TABLE ctsync.ctsync_copies ([destination_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sweeper_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [state] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([destination_id], [source_id]));
INSERT INTO ctsync.ctsync_copies VALUES (N'64ecce796a1fa8a5f0d8602304dc275c', N'534457dd655a76ccf304b5f52f235cfb', N'', N'{"feed":{"table":{"schema":"dbo","table":"notes"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"notes"}}},"generation":0,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'64ecce796a1fa8a5f0d8602304dc275c', N'5e0197d38cf0cca29b50d4eb0acb7936', N'', N'{"feed":{"table":{"schema":"dbo","table":"notes"},"origin":{"server":"p without versions","database":"ctsync_golden","name":{"schema":"dbo","table":"notes"}}},"generation":0,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'e65f7f779fc9b4a649f006108f078c99', N'b796cfc4e18fd32517ff683656cf9900', N'', N'{"feed":{"table":{"schema":"dbo","table":"cities"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"north"}}},"generation":1798525192481,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'e65f7f779fc9b4a649f006108f078c99', N'd8c3a2566f269b984b4943c996de9845', N'', N'{"feed":{"table":{"schema":"dbo","table":"cities"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"south"}}},"generation":1798525192481,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'f0b5bc5aa600622d47cc2f03002960bb', N'e03f25b5a3f8f443f99e79181b2973d7', N'', N'{"feed":{"table":{"schema":"dbo","table":"stock"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"stock"}}},"generation":1798525192481,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
GO
CREATE TABLE ctsync.ctsync_format ([version] int NOT NULL, PRIMARY KEY CLUSTERED ([version]));
INSERT INTO ctsync.ctsync_format VALUES (1);
GO
CREATE TABLE ctsync.ctsync_log ([logged_at] datetime2(3) NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [table_name] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [from_version] bigint NOT NULL, [to_version] bigint NOT NULL, [rows_inserted] bigint NOT NULL, [rows_updated] bigint NOT NULL, [rows_deleted] bigint NOT NULL, [lag_ms] bigint NOT NULL, [status] nvarchar(16) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [detail] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL);
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:54.547', N'sink', N'dbo.cities', 0, 0, 2, 0, 0, 1956, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:54.549', N'sink', N'dbo.cities', 0, 0, 2, 0, 0, 1999, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:54.551', N'sink', N'dbo.notes', 0, 0, 2, 0, 0, 0, N'APPLIED', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:54.553', N'sink', N'dbo.stock', 0, 0, 1, 1, 0, 2059, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:54.68', N'sink', N'dbo.stock', 0, 0, 0, 0, 1, 0, N'SWEPT', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:19:55.711', N'sink', N'dbo.notes', 0, 0, 1, 0, 1, 0, N'APPLIED', N'');
CREATE INDEX [ctsync_log_time] ON ctsync.ctsync_log ([logged_at]);
CREATE INDEX [ctsync_log_version] ON ctsync.ctsync_log ([to_version]);
GO
CREATE TABLE ctsync.ctsync_offsets ([id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [topic] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [kafka_partition] int NOT NULL, [next_offset] bigint NOT NULL, [stamps] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO ctsync.ctsync_offsets VALUES (N'10a97a9c516b65fcca95d4c9c84f7e04', N'sink', N'p.control', 2, 3, N'{"timestamp":17,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'11571f8b1765cf5816a242f90b940a82', N'sink', N'p.ctsync_golden.dbo.notes', 2, 4, N'{"timestamp":23,"tables":{"534457dd655a76ccf304b5f52f235cfb":{"tableCreated":1798525191647,"generation":1798525192481,"fullCopy":true,"definition":1798525192481,"run":1798525192270,"asOf":2}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'5829168ce44a3f39bc5ffc34493f15f2', N'sink', N'p.ctsync_golden.dbo.notes', 0, 1, N'{"timestamp":21,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'61e705def457508cbaa5090c54aa3aa2', N'sink', N'p.ctsync_golden.dbo.south', 1, 2, N'{"timestamp":14,"tables":{"d8c3a2566f269b984b4943c996de9845":{"tableCreated":1798525191557,"generation":1798525192481,"fullCopy":true,"definition":1798525192481,"run":1798525192270,"asOf":0}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'90a716112c80e4b16bdc6417abf1b71b', N'sink', N'p.control', 0, 8, N'{"timestamp":25,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'93f71671bf56ce17367745fb19a85be7', N'sink', N'p.ctsync_golden.dbo.north', 2, 2, N'{"timestamp":10,"tables":{"b796cfc4e18fd32517ff683656cf9900":{"tableCreated":1798525191473,"generation":1798525192481,"fullCopy":true,"definition":1798525192481,"run":1798525192270,"asOf":0}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'be64f00a6c08c8717e71528b103d9146', N'sink', N'p.ctsync_golden.dbo.stock', 2, 2, N'{"timestamp":16,"tables":{"e03f25b5a3f8f443f99e79181b2973d7":{"tableCreated":1798525191573,"generation":1798525192481,"fullCopy":true,"definition":1798525192481,"run":1798525192270,"asOf":0}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'ccf51b3125c17d6aa09a1558cc72d3a9', N'sink', N'p.control', 1, 4, N'{"timestamp":26,"tables":{},"mark":null,"standing":null}');
GO
CREATE TABLE ctsync.ctsync_publications ([id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [topic] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [state] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([id]));
GO
CREATE TABLE ctsync.ctsync_tables ([destination_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [destination_table] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_table] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [revision] bigint NOT NULL, [links] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([destination_id], [source_id]));
INSERT INTO ctsync.ctsync_tables VALUES (N'e65f7f779fc9b4a649f006108f078c99', N'b796cfc4e18fd32517ff683656cf9900', N'dbo.cities', N'ctsync_golden.dbo.north', 2, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"north"}},"createdBySink":true,"tableCreated":1798525191473,"generation":1798525192481,"definition":1798525192481,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"city","column":"city","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES (N'e65f7f779fc9b4a649f006108f078c99', N'd8c3a2566f269b984b4943c996de9845', N'dbo.cities', N'ctsync_golden.dbo.south', 2, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"south"}},"createdBySink":true,"tableCreated":1798525191557,"generation":1798525192481,"definition":1798525192481,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"city","column":"city","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES (N'f0b5bc5aa600622d47cc2f03002960bb', N'e03f25b5a3f8f443f99e79181b2973d7', N'dbo.stock', N'ctsync_golden.dbo.stock', 1, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"stock"}},"createdBySink":false,"tableCreated":1798525191573,"generation":1798525192481,"definition":1798525192481,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"units","column":"units","type":"int","collation":null,"nullable":false}]}');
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
