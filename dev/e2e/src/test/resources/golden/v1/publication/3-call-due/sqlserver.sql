CREATE SCHEMA ctsync;
GO
CREATE TABLE ctsync.ctsync_copies ([destination_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sweeper_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [state] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([destination_id], [source_id]));
INSERT INTO ctsync.ctsync_copies VALUES (N'5394b6555929a0a46097e1193831f83d', N'ab0cf60a726635bdf00ae71a2537561a', N'', N'{"feed":{"table":{"schema":"dbo","table":"customers"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"customers"}}},"generation":1798525212144,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'77fb58663df806d7fedeeb1e2e7be711', N'db2b789c7b4dd6cdb229ab5035cff8f3', N'', N'{"feed":{"table":{"schema":"dbo","table":"orders"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"orders"}}},"generation":1798525212144,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'81066fa1427e4517132bd196675c689d', N'505d0d455c22175f16fe8a4e5f2bdf96', N'', N'{"feed":{"table":{"schema":"dbo","table":"products"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"products"}}},"generation":1798525212144,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES (N'f385f21d1aa4b8864dd9966b676081f5', N'90a1edc39e2e840148d764ecfc95fc67', N'', N'{"feed":{"table":{"schema":"dbo","table":"tags"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"tags"}}},"generation":1798525212144,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');
GO
CREATE TABLE ctsync.ctsync_format ([version] int NOT NULL, PRIMARY KEY CLUSTERED ([version]));
INSERT INTO ctsync.ctsync_format VALUES (1);
GO
CREATE TABLE ctsync.ctsync_keys_a5c2837d7b4c7a7f7fb5398b ([k0] varchar(1700) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [generation] bigint NOT NULL, [version] bigint NOT NULL, PRIMARY KEY NONCLUSTERED ([k0]));
INSERT INTO ctsync.ctsync_keys_a5c2837d7b4c7a7f7fb5398b VALUES (N'ab', 1798525212144, 0);
INSERT INTO ctsync.ctsync_keys_a5c2837d7b4c7a7f7fb5398b VALUES (N'cd', 1798525212144, 1);
INSERT INTO ctsync.ctsync_keys_a5c2837d7b4c7a7f7fb5398b VALUES (N'ef', 1798525212144, 1);
GO
CREATE TABLE ctsync.ctsync_log ([logged_at] datetime2(3) NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [table_name] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [from_version] bigint NOT NULL, [to_version] bigint NOT NULL, [rows_inserted] bigint NOT NULL, [rows_updated] bigint NOT NULL, [rows_deleted] bigint NOT NULL, [lag_ms] bigint NOT NULL, [status] nvarchar(16) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [detail] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL);
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:12.587', N'sink', N'dbo.customers', 0, 0, 2, 0, 0, 442, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:12.588', N'sink', N'dbo.orders', 0, 0, 6, 0, 0, 442, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:12.589', N'sink', N'dbo.products', 0, 0, 2, 0, 0, 442, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:12.589', N'sink', N'dbo.tags', 0, 0, 2, 0, 0, 442, N'COPYING', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:12.59', N'sink', N'p.all', 0, 0, 0, 0, 0, 0, N'CONSISTENT', N'Every table is copied, and its constraints are in force.');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:12.604', N'sink', N'dbo.customers', 0, 0, 0, 0, 0, 0, N'OK', N'2 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:12.605', N'sink', N'dbo.orders', 0, 0, 0, 0, 0, 0, N'OK', N'6 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:12.605', N'sink', N'dbo.products', 0, 0, 0, 0, 0, 0, N'OK', N'2 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:12.605', N'sink', N'dbo.tags', 0, 0, 0, 0, 0, 0, N'OK', N'2 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:13.188', N'sink', N'dbo.customers', 1, 1, 1, 0, 0, 273, N'APPLIED', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:13.19', N'sink', N'dbo.orders', 1, 1, 0, 1, 0, 273, N'APPLIED', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:13.195', N'sink', N'dbo.tags', 1, 1, 1, 0, 1, 273, N'APPLIED', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:15.949', N'sink', N'dbo.orders', 2, 2, 1, 3, 1, 1478, N'APPLIED', N'');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:15.988', N'sink', N'dbo.customers', 2, 2, 0, 0, 0, 0, N'OK', N'3 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:15.988', N'sink', N'dbo.orders', 2, 2, 0, 0, 0, 0, N'OK', N'6 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:15.989', N'sink', N'dbo.products', 2, 2, 0, 0, 0, 0, N'OK', N'2 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29T06:20:15.989', N'sink', N'dbo.tags', 2, 2, 0, 0, 0, 0, N'OK', N'2 rows');
CREATE INDEX [ctsync_log_time] ON ctsync.ctsync_log ([logged_at]);
CREATE INDEX [ctsync_log_version] ON ctsync.ctsync_log ([to_version]);
GO
CREATE TABLE ctsync.ctsync_offsets ([id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [topic] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [kafka_partition] int NOT NULL, [next_offset] bigint NOT NULL, [stamps] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO ctsync.ctsync_offsets VALUES (N'29010bd76be60d3afec01e3d4610cfa8', N'sink', N'p.all', 0, 59, N'{"timestamp":0,"tables":{},"mark":{"run":1798525215734,"sequence":15},"standing":{"version":2,"reached":2}}');
GO
CREATE TABLE ctsync.ctsync_publications ([id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [sink] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [topic] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [state] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO ctsync.ctsync_publications VALUES (N'c0a2a0f901c5114c1fe0cdc4e0e43d90', N'sink', N'p.all', N'{"consistent":true,"members":[{"schema":"dbo","table":"customers"},{"schema":"dbo","table":"orders"},{"schema":"dbo","table":"products"},{"schema":"dbo","table":"tags"}],"copying":[],"left":[],"suspended":[],"made":[{"table":{"schema":"dbo","table":"customers"},"name":"one_email","parent":null,"stricter":false,"signature":"44c5ef4acbd4a9ba"},{"table":{"schema":"dbo","table":"customers"},"name":"one_nick","parent":null,"stricter":false,"signature":"6cb30edb4d206797"},{"table":{"schema":"dbo","table":"orders"},"name":"one_receipt","parent":null,"stricter":false,"signature":"94ca21d6d2791c75"},{"table":{"schema":"dbo","table":"orders"},"name":"ordered_by","parent":{"schema":"dbo","table":"customers"},"stricter":false,"signature":"f47b58bba769eefa"}],"edges":[]}');
GO
CREATE TABLE ctsync.ctsync_tables ([destination_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_id] nvarchar(32) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [destination_table] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [source_table] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [revision] bigint NOT NULL, [links] nvarchar(max) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, PRIMARY KEY CLUSTERED ([destination_id], [source_id]));
INSERT INTO ctsync.ctsync_tables VALUES (N'5394b6555929a0a46097e1193831f83d', N'ab0cf60a726635bdf00ae71a2537561a', N'dbo.customers', N'ctsync_golden.dbo.customers', 2, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"customers"}},"createdBySink":true,"tableCreated":1798525211987,"generation":1798525212144,"definition":1798525212938,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"email","column":"email","type":"nvarchar(40)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":false},{"id":3,"wanted":"nick","column":"nick","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true},{"id":5,"wanted":"fax","column":"fax","type":"int","collation":null,"nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES (N'77fb58663df806d7fedeeb1e2e7be711', N'db2b789c7b4dd6cdb229ab5035cff8f3', N'dbo.orders', N'ctsync_golden.dbo.orders', 1, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"orders"}},"createdBySink":true,"tableCreated":1798525211993,"generation":1798525212144,"definition":1798525212144,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"line","column":"line","type":"smallint","collation":null,"nullable":false},{"id":3,"wanted":"customer","column":"customer","type":"int","collation":null,"nullable":false},{"id":4,"wanted":"receipt","column":"receipt","type":"int","collation":null,"nullable":false},{"id":5,"wanted":"total","column":"total","type":"decimal(9,2)","collation":null,"nullable":true},{"id":6,"wanted":"placed","column":"placed","type":"datetime2(3)","collation":null,"nullable":true},{"id":7,"wanted":"paid","column":"paid","type":"bit","collation":null,"nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES (N'81066fa1427e4517132bd196675c689d', N'505d0d455c22175f16fe8a4e5f2bdf96', N'dbo.products', N'ctsync_golden.dbo.products', 1, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"products"}},"createdBySink":true,"tableCreated":1798525212020,"generation":1798525212144,"definition":1798525212144,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"category","column":"category","type":"int","collation":null,"nullable":false},{"id":3,"wanted":"price","column":"price","type":"decimal(12,2)","collation":null,"nullable":false}]}');
INSERT INTO ctsync.ctsync_tables VALUES (N'f385f21d1aa4b8864dd9966b676081f5', N'90a1edc39e2e840148d764ecfc95fc67', N'dbo.tags', N'ctsync_golden.dbo.tags', 1, N'{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"tags"}},"createdBySink":true,"tableCreated":1798525212003,"generation":1798525212144,"definition":1798525212144,"links":[{"id":1,"wanted":"code","column":"code","type":"varchar(10)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":false},{"id":2,"wanted":"label","column":"label","type":"nvarchar(40)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');
GO
CREATE TABLE dbo.customers ([id] int NOT NULL, [email] nvarchar(40) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [nick] nvarchar(20) COLLATE SQL_Latin1_General_CP1_CI_AS NULL, [fax] int NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO dbo.customers VALUES (1, N'ann@example.com', N'Änn', 1);
INSERT INTO dbo.customers VALUES (2, N'bob@example.com', NULL, 2);
INSERT INTO dbo.customers VALUES (3, N'cy@example.com', NULL, NULL);
CREATE UNIQUE INDEX [one_email] ON dbo.customers ([email]);
CREATE UNIQUE INDEX [one_nick] ON dbo.customers ([nick]) WHERE ([nick] IS NOT NULL);
GO
CREATE TABLE dbo.orders ([id] int NOT NULL, [line] smallint NOT NULL, [customer] int NOT NULL, [receipt] int NOT NULL, [total] decimal(9,2) NULL, [placed] datetime2(3) NULL, [paid] bit NULL, PRIMARY KEY CLUSTERED ([id], [line]));
INSERT INTO dbo.orders VALUES (0, 1, 3, 100, 0.00, NULL, 0);
INSERT INTO dbo.orders VALUES (1, 1, 1, 101, 3.00, '2024-01-01T01:02:03.456', 1);
INSERT INTO dbo.orders VALUES (2, 1, 2, 102, -2.25, NULL, 1);
INSERT INTO dbo.orders VALUES (4, 1, 2, 104, 8.00, NULL, 1);
INSERT INTO dbo.orders VALUES (5, 1, 1, 105, 10.00, NULL, 0);
INSERT INTO dbo.orders VALUES (6, 1, 2, 106, 6.00, NULL, 1);
CREATE UNIQUE INDEX [one_receipt] ON dbo.orders ([receipt]);
GO
CREATE TABLE dbo.products ([id] int NOT NULL, [category] int NOT NULL, [price] decimal(12,2) NOT NULL, PRIMARY KEY CLUSTERED ([id]));
INSERT INTO dbo.products VALUES (1, 1, 10.00);
INSERT INTO dbo.products VALUES (2, 2, 20.00);
GO
CREATE TABLE dbo.tags ([code] varchar(10) COLLATE SQL_Latin1_General_CP1_CI_AS NOT NULL, [label] nvarchar(40) COLLATE SQL_Latin1_General_CP1_CI_AS NULL, PRIMARY KEY CLUSTERED ([code]));
INSERT INTO dbo.tags VALUES (N'ab', N'one');
INSERT INTO dbo.tags VALUES (N'ef', N'three');
GO
ALTER TABLE dbo.orders ADD CONSTRAINT [ordered_by] FOREIGN KEY ([customer]) REFERENCES dbo.customers ([id]);
GO
CREATE PROCEDURE dbo.reprice @percent decimal(5,2), @category int = NULL AS
UPDATE dbo.products SET price = ROUND(price * (100 + @percent) * 0.01, 2)
WHERE @category IS NULL OR category = @category;
