CREATE SCHEMA ctsync;
GO
CREATE TABLE ctsync.ctsync_copies ([destination_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sweeper_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [state] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([destination_id], [source_id]));
INSERT INTO ctsync.ctsync_copies VALUES (N'5394b6555929a0a46097e1193831f83d', N'ab0cf60a726635bdf00ae71a2537561a', N'', N'{"feed":{"table":{"schema":"dbo","table":"customers"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"customers"}}},"generation":1798525202369,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'77fb58663df806d7fedeeb1e2e7be711', N'db2b789c7b4dd6cdb229ab5035cff8f3', N'', N'{"feed":{"table":{"schema":"dbo","table":"orders"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"orders"}}},"generation":1798525207403,"publication":"","noting":true,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'f385f21d1aa4b8864dd9966b676081f5', N'90a1edc39e2e840148d764ecfc95fc67', N'', N'{"feed":{"table":{"schema":"dbo","table":"tags"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"tags"}}},"generation":1798525202369,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
GO
CREATE TABLE ctsync.ctsync_format ([version] int NOT NULL, PRIMARY KEY CLUSTERED ([version]));
INSERT INTO ctsync.ctsync_format VALUES (1);
GO
CREATE TABLE ctsync.ctsync_keys_a5c2837d7b4c7a7f7fb5398b ([k0] varchar(1700) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [generation] bigint NOT NULL, [version] bigint NOT NULL, PRIMARY KEY NONCLUSTERED ([k0]));
INSERT INTO ctsync.ctsync_keys_a5c2837d7b4c7a7f7fb5398b VALUES (N'ab', 1798525202369, 0);
INSERT INTO ctsync.ctsync_keys_a5c2837d7b4c7a7f7fb5398b VALUES (N'cd', 1798525202369, 1);
INSERT INTO ctsync.ctsync_keys_a5c2837d7b4c7a7f7fb5398b VALUES (N'ef', 1798525202369, 1);
GO
CREATE TABLE ctsync.ctsync_log ([logged_at] datetime2(3) NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [table_name] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [from_version] bigint NOT NULL, [to_version] bigint NOT NULL, [rows_inserted] bigint NOT NULL, [rows_updated] bigint NOT NULL, [rows_deleted] bigint NOT NULL, [lag_ms] bigint NOT NULL, [status] nvarchar(16) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [detail] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL);
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:02.876', N'sink', N'dbo.customers', 0, 0, 2, 0, 0, 464, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:02.878', N'sink', N'dbo.orders', 0, 0, 6, 0, 0, 481, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:02.879', N'sink', N'dbo.tags', 0, 0, 2, 0, 0, 502, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:03.415', N'sink', N'dbo.customers', 1, 1, 1, 0, 0, 157, N'APPLIED', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:03.416', N'sink', N'dbo.orders', 1, 1, 0, 1, 0, 181, N'APPLIED', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:03.419', N'sink', N'dbo.tags', 1, 1, 1, 0, 1, 224, N'APPLIED', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:06.187', N'sink', N'dbo.orders', 2, 2, 1, 3, 1, 1329, N'APPLIED', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:07.534', N'sink', N'dbo.orders', 3, 3, 0, 2, 0, 128, N'COPYING', N'');
CREATE INDEX [ctsync_log_time] ON ctsync.ctsync_log ([logged_at]);
CREATE INDEX [ctsync_log_version] ON ctsync.ctsync_log ([to_version]);
GO
CREATE TABLE ctsync.ctsync_offsets ([id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [topic] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [kafka_partition] int NOT NULL, [next_offset] bigint NOT NULL, [stamps] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO ctsync.ctsync_offsets VALUES (N'10a97a9c516b65fcca95d4c9c84f7e04', N'sink', N'p.control', 2, 5, N'{"timestamp":35,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'114055c60b9659afdda89b4d4de4fe85', N'sink', N'p.ctsync_golden.dbo.tags', 0, 3, N'{"timestamp":24,"tables":{"90a1edc39e2e840148d764ecfc95fc67":{"tableCreated":1798525202317,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525202351,"asOf":1}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'2a90db696afbf27060b2d25b599b2ca0', N'sink', N'p.ctsync_golden.dbo.customers', 2, 2, N'{"timestamp":8,"tables":{"ab0cf60a726635bdf00ae71a2537561a":{"tableCreated":1798525202293,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525202351,"asOf":0}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'2b7b12a2aab70cf5bd855b9f6ee6b997', N'sink', N'p.ctsync_golden.dbo.orders', 2, 7, N'{"timestamp":37,"tables":{"db2b789c7b4dd6cdb229ab5035cff8f3":{"tableCreated":1798525202303,"generation":1798525207403,"fullCopy":true,"definition":1798525202369,"run":1798525207394,"asOf":3}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'4ae487f470d26f144d83f6e1c2bbb272', N'sink', N'p.ctsync_golden.dbo.customers', 0, 1, N'{"timestamp":21,"tables":{"ab0cf60a726635bdf00ae71a2537561a":{"tableCreated":1798525202293,"generation":1798525202369,"fullCopy":true,"definition":1798525203187,"run":1798525202351,"asOf":1}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'5f84ddeca4b13501010f6e71aedb25b6', N'sink', N'p.ctsync_golden.dbo.tags', 2, 1, N'{"timestamp":25,"tables":{"90a1edc39e2e840148d764ecfc95fc67":{"tableCreated":1798525202317,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525202351,"asOf":1}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'7ddbcd92a2a3d070f7d4c9bd97329577', N'sink', N'p.ctsync_golden.dbo.tags', 1, 1, N'{"timestamp":15,"tables":{"90a1edc39e2e840148d764ecfc95fc67":{"tableCreated":1798525202317,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525202351,"asOf":0}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'81a96d589a52c69853c653574456d090', N'sink', N'p.ctsync_golden.dbo.orders', 1, 6, N'{"timestamp":31,"tables":{"db2b789c7b4dd6cdb229ab5035cff8f3":{"tableCreated":1798525202303,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525206059,"asOf":2}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'90a716112c80e4b16bdc6417abf1b71b', N'sink', N'p.control', 0, 5, N'{"timestamp":20,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'ccf51b3125c17d6aa09a1558cc72d3a9', N'sink', N'p.control', 1, 4, N'{"timestamp":32,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES (N'f8e29309bafff3be71acc3f0a93bcfd8', N'sink', N'p.ctsync_golden.dbo.orders', 0, 2, N'{"timestamp":30,"tables":{"db2b789c7b4dd6cdb229ab5035cff8f3":{"tableCreated":1798525202303,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525206059,"asOf":2}},"mark":null,"standing":null}');
GO
CREATE TABLE ctsync.ctsync_publications ([id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [topic] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [state] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([id]));
GO
CREATE TABLE ctsync.ctsync_seen_6f3bee439ebcf8c3184796f2 ([k0] int NOT NULL, [k1] smallint NOT NULL, [copied] smallint NOT NULL);
INSERT INTO ctsync.ctsync_seen_6f3bee439ebcf8c3184796f2 VALUES (0, 1, 1);
INSERT INTO ctsync.ctsync_seen_6f3bee439ebcf8c3184796f2 VALUES (1, 1, 1);
CREATE INDEX [ctsync_seen_6f3bee439ebcf8c3184796f2_key] ON ctsync.ctsync_seen_6f3bee439ebcf8c3184796f2 ([k0], [k1]);
GO
CREATE TABLE ctsync.ctsync_tables ([destination_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [destination_table] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_table] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [revision] bigint NOT NULL, [links] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([destination_id], [source_id]));
INSERT INTO ctsync.ctsync_tables VALUES (N'5394b6555929a0a46097e1193831f83d', N'ab0cf60a726635bdf00ae71a2537561a', N'dbo.customers', N'ctsync_golden.dbo.customers', 2, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"customers"}},"createdBySink":true,"tableCreated":1798525202293,"generation":1798525202369,"definition":1798525203187,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"email","column":"email","type":"nvarchar(40)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":false},{"id":3,"wanted":"nick","column":"nick","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true},{"id":5,"wanted":"fax","column":"fax","type":"int","collation":null,"nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES (N'77fb58663df806d7fedeeb1e2e7be711', N'db2b789c7b4dd6cdb229ab5035cff8f3', N'dbo.orders', N'ctsync_golden.dbo.orders', 2, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"orders"}},"createdBySink":true,"tableCreated":1798525202303,"generation":1798525207403,"definition":1798525202369,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"line","column":"line","type":"smallint","collation":null,"nullable":false},{"id":3,"wanted":"customer","column":"customer","type":"int","collation":null,"nullable":false},{"id":4,"wanted":"receipt","column":"receipt","type":"int","collation":null,"nullable":false},{"id":5,"wanted":"total","column":"total","type":"decimal(9,2)","collation":null,"nullable":true},{"id":6,"wanted":"placed","column":"placed","type":"datetime2(3)","collation":null,"nullable":true},{"id":7,"wanted":"paid","column":"paid","type":"bit","collation":null,"nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES (N'f385f21d1aa4b8864dd9966b676081f5', N'90a1edc39e2e840148d764ecfc95fc67', N'dbo.tags', N'ctsync_golden.dbo.tags', 1, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"tags"}},"createdBySink":true,"tableCreated":1798525202317,"generation":1798525202369,"definition":1798525202369,"links":[{"id":1,"wanted":"code","column":"code","type":"varchar(10)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":false},{"id":2,"wanted":"label","column":"label","type":"nvarchar(40)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');
GO
CREATE TABLE dbo.customers ([id] int NOT NULL, [email] nvarchar(40) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [nick] nvarchar(20) COLLATE SQL_Latin1_General_CP1_CI_AS NULL, [fax] int NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO dbo.customers VALUES (1, N'ann@example.com', N'Änn', 1);
INSERT INTO dbo.customers VALUES (2, N'bob@example.com', NULL, 2);
INSERT INTO dbo.customers VALUES (3, N'cy@example.com', NULL, NULL);
GO
CREATE TABLE dbo.orders ([id] int NOT NULL, [line] smallint NOT NULL, [customer] int NOT NULL, [receipt] int NOT NULL, [total] decimal(9,2) NULL, [placed] datetime2(3) NULL, [paid] bit NULL, PRIMARY KEY CLUSTERED ([id], [line]));
INSERT INTO dbo.orders VALUES (0, 1, 3, 100, 0.00, NULL, 0);
INSERT INTO dbo.orders VALUES (1, 1, 1, 101, 3.00, '2024-01-01T01:02:03.456', 1);
INSERT INTO dbo.orders VALUES (2, 1, 2, 102, -2.25, NULL, 1);
INSERT INTO dbo.orders VALUES (4, 1, 2, 104, 8.00, NULL, 1);
INSERT INTO dbo.orders VALUES (5, 1, 1, 105, 10.00, NULL, 0);
INSERT INTO dbo.orders VALUES (6, 1, 2, 106, 6.00, NULL, 1);
GO
CREATE TABLE dbo.tags ([code] varchar(10) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [label] nvarchar(40) COLLATE SQL_Latin1_General_CP1_CI_AS NULL, PRIMARY KEY CLUSTERED ([code]));
INSERT INTO dbo.tags VALUES (N'ab', N'one');
INSERT INTO dbo.tags VALUES (N'ef', N'three');
GO
GO
