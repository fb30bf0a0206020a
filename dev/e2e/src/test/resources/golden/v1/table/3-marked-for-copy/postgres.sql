CREATE SCHEMA ctsync;
CREATE SCHEMA dbo;

CREATE TABLE ctsync.ctsync_copies (destination_id text NOT NULL, source_id text NOT NULL, sweeper_id text NOT NULL, state text NOT NULL);
ALTER TABLE ctsync.ctsync_copies ADD CONSTRAINT ctsync_copies_pkey PRIMARY KEY (destination_id, source_id);
INSERT INTO ctsync.ctsync_copies VALUES ('5394b6555929a0a46097e1193831f83d', 'ab0cf60a726635bdf00ae71a2537561a', '', '{"feed":{"table":{"schema":"dbo","table":"customers"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"customers"}}},"generation":1798525202369,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES ('77fb58663df806d7fedeeb1e2e7be711', 'db2b789c7b4dd6cdb229ab5035cff8f3', '', '{"feed":{"table":{"schema":"dbo","table":"orders"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"orders"}}},"generation":1798525202369,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES ('f385f21d1aa4b8864dd9966b676081f5', '90a1edc39e2e840148d764ecfc95fc67', '', '{"feed":{"table":{"schema":"dbo","table":"tags"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"tags"}}},"generation":1798525202369,"publication":"","noting":false,"finish":null,"relapsedRun":0}');

CREATE TABLE ctsync.ctsync_format (version integer NOT NULL);
ALTER TABLE ctsync.ctsync_format ADD CONSTRAINT ctsync_format_pkey PRIMARY KEY (version);
INSERT INTO ctsync.ctsync_format VALUES ('1');

CREATE TABLE ctsync.ctsync_keys (id text COLLATE "C" NOT NULL, generation bigint NOT NULL, version bigint NOT NULL, spelling text);
ALTER TABLE ctsync.ctsync_keys ADD CONSTRAINT ctsync_keys_pkey PRIMARY KEY (id);
INSERT INTO ctsync.ctsync_keys VALUES ('24e2c9a88f0650280a64920ee14e486c', '1798525202369', '1', 'ef');
INSERT INTO ctsync.ctsync_keys VALUES ('2ea3e9f4a512e4d83e2e2f64e0363c43', '1798525202369', '0', 'ab');
INSERT INTO ctsync.ctsync_keys VALUES ('e41da73a9fc51b2a09742a87c3be5cbf', '1798525202369', '1', 'cd');

CREATE TABLE ctsync.ctsync_log (logged_at timestamp(3) with time zone NOT NULL, sink text NOT NULL, table_name text NOT NULL, from_version bigint NOT NULL, to_version bigint NOT NULL, rows_inserted bigint NOT NULL, rows_updated bigint NOT NULL, rows_deleted bigint NOT NULL, lag_ms bigint NOT NULL, status text NOT NULL, detail text NOT NULL);
CREATE INDEX ctsync_log_time ON ctsync.ctsync_log USING btree (logged_at);
CREATE INDEX ctsync_log_version ON ctsync.ctsync_log USING btree (to_version);
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:03.079+00', 'sink', 'dbo.customers', '0', '0', '2', '0', '0', '692', 'COPYING', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:03.079+00', 'sink', 'dbo.orders', '0', '0', '6', '0', '0', '695', 'COPYING', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:03.079+00', 'sink', 'dbo.tags', '0', '0', '2', '0', '0', '708', 'COPYING', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:03.561+00', 'sink', 'dbo.customers', '1', '1', '1', '0', '0', '355', 'APPLIED', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:03.562+00', 'sink', 'dbo.orders', '1', '1', '0', '1', '0', '364', 'APPLIED', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:03.562+00', 'sink', 'dbo.tags', '1', '1', '1', '0', '1', '377', 'APPLIED', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:06.329+00', 'sink', 'dbo.orders', '2', '2', '1', '3', '1', '1475', 'APPLIED', '');

CREATE TABLE ctsync.ctsync_offsets (id text NOT NULL, sink text NOT NULL, topic text NOT NULL, kafka_partition integer NOT NULL, next_offset bigint NOT NULL, stamps text NOT NULL);
ALTER TABLE ctsync.ctsync_offsets ADD CONSTRAINT ctsync_offsets_pkey PRIMARY KEY (id);
INSERT INTO ctsync.ctsync_offsets VALUES ('10a97a9c516b65fcca95d4c9c84f7e04', 'sink', 'p.control', '2', '3', '{"timestamp":33,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('114055c60b9659afdda89b4d4de4fe85', 'sink', 'p.ctsync_golden.dbo.tags', '0', '3', '{"timestamp":24,"tables":{"90a1edc39e2e840148d764ecfc95fc67":{"tableCreated":1798525202317,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525202351,"asOf":1}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('2a90db696afbf27060b2d25b599b2ca0', 'sink', 'p.ctsync_golden.dbo.customers', '2', '2', '{"timestamp":8,"tables":{"ab0cf60a726635bdf00ae71a2537561a":{"tableCreated":1798525202293,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525202351,"asOf":0}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('2b7b12a2aab70cf5bd855b9f6ee6b997', 'sink', 'p.ctsync_golden.dbo.orders', '2', '5', '{"timestamp":27,"tables":{"db2b789c7b4dd6cdb229ab5035cff8f3":{"tableCreated":1798525202303,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525204879,"asOf":2}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('4ae487f470d26f144d83f6e1c2bbb272', 'sink', 'p.ctsync_golden.dbo.customers', '0', '1', '{"timestamp":21,"tables":{"ab0cf60a726635bdf00ae71a2537561a":{"tableCreated":1798525202293,"generation":1798525202369,"fullCopy":true,"definition":1798525203187,"run":1798525202351,"asOf":1}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('5f84ddeca4b13501010f6e71aedb25b6', 'sink', 'p.ctsync_golden.dbo.tags', '2', '1', '{"timestamp":25,"tables":{"90a1edc39e2e840148d764ecfc95fc67":{"tableCreated":1798525202317,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525202351,"asOf":1}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('7ddbcd92a2a3d070f7d4c9bd97329577', 'sink', 'p.ctsync_golden.dbo.tags', '1', '1', '{"timestamp":15,"tables":{"90a1edc39e2e840148d764ecfc95fc67":{"tableCreated":1798525202317,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525202351,"asOf":0}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('81a96d589a52c69853c653574456d090', 'sink', 'p.ctsync_golden.dbo.orders', '1', '6', '{"timestamp":31,"tables":{"db2b789c7b4dd6cdb229ab5035cff8f3":{"tableCreated":1798525202303,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525206059,"asOf":2}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('90a716112c80e4b16bdc6417abf1b71b', 'sink', 'p.control', '0', '5', '{"timestamp":20,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('ccf51b3125c17d6aa09a1558cc72d3a9', 'sink', 'p.control', '1', '4', '{"timestamp":32,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('f8e29309bafff3be71acc3f0a93bcfd8', 'sink', 'p.ctsync_golden.dbo.orders', '0', '2', '{"timestamp":30,"tables":{"db2b789c7b4dd6cdb229ab5035cff8f3":{"tableCreated":1798525202303,"generation":1798525202369,"fullCopy":true,"definition":1798525202369,"run":1798525206059,"asOf":2}},"mark":null,"standing":null}');

CREATE TABLE ctsync.ctsync_publications (id text NOT NULL, sink text NOT NULL, topic text NOT NULL, state text NOT NULL);
ALTER TABLE ctsync.ctsync_publications ADD CONSTRAINT ctsync_publications_pkey PRIMARY KEY (id);

CREATE TABLE ctsync.ctsync_tables (destination_id text NOT NULL, source_id text NOT NULL, destination_table text NOT NULL, source_table text NOT NULL, revision bigint NOT NULL, links text NOT NULL);
ALTER TABLE ctsync.ctsync_tables ADD CONSTRAINT ctsync_tables_pkey PRIMARY KEY (destination_id, source_id);
INSERT INTO ctsync.ctsync_tables VALUES ('5394b6555929a0a46097e1193831f83d', 'ab0cf60a726635bdf00ae71a2537561a', 'dbo.customers', 'ctsync_golden.dbo.customers', '2', '{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"customers"}},"createdBySink":true,"tableCreated":1798525202293,"generation":1798525202369,"definition":1798525203187,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"email","column":"email","type":"nvarchar(40)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":false},{"id":3,"wanted":"nick","column":"nick","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true},{"id":5,"wanted":"fax","column":"fax","type":"int","collation":null,"nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES ('77fb58663df806d7fedeeb1e2e7be711', 'db2b789c7b4dd6cdb229ab5035cff8f3', 'dbo.orders', 'ctsync_golden.dbo.orders', '1', '{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"orders"}},"createdBySink":true,"tableCreated":1798525202303,"generation":1798525202369,"definition":1798525202369,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"line","column":"line","type":"smallint","collation":null,"nullable":false},{"id":3,"wanted":"customer","column":"customer","type":"int","collation":null,"nullable":false},{"id":4,"wanted":"receipt","column":"receipt","type":"int","collation":null,"nullable":false},{"id":5,"wanted":"total","column":"total","type":"decimal(9,2)","collation":null,"nullable":true},{"id":6,"wanted":"placed","column":"placed","type":"datetime2(3)","collation":null,"nullable":true},{"id":7,"wanted":"paid","column":"paid","type":"bit","collation":null,"nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES ('f385f21d1aa4b8864dd9966b676081f5', '90a1edc39e2e840148d764ecfc95fc67', 'dbo.tags', 'ctsync_golden.dbo.tags', '1', '{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"tags"}},"createdBySink":true,"tableCreated":1798525202317,"generation":1798525202369,"definition":1798525202369,"links":[{"id":1,"wanted":"code","column":"code","type":"varchar(10)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":false},{"id":2,"wanted":"label","column":"label","type":"nvarchar(40)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');

CREATE TABLE dbo.customers (id integer NOT NULL, email character varying(40) NOT NULL, nick character varying(20), fax integer);
ALTER TABLE dbo.customers ADD CONSTRAINT customers_pk_5f3ee3b8 PRIMARY KEY (id);
INSERT INTO dbo.customers VALUES ('1', 'ann@example.com', 'Änn', '1');
INSERT INTO dbo.customers VALUES ('2', 'bob@example.com', NULL, '2');
INSERT INTO dbo.customers VALUES ('3', 'cy@example.com', NULL, NULL);

CREATE TABLE dbo.orders (id integer NOT NULL, line smallint NOT NULL, customer integer NOT NULL, receipt integer NOT NULL, total numeric(9,2), placed timestamp(3) without time zone, paid boolean);
ALTER TABLE dbo.orders ADD CONSTRAINT orders_pk_f63d441d PRIMARY KEY (id, line);
INSERT INTO dbo.orders VALUES ('0', '1', '3', '100', '0.00', NULL, 'false');
INSERT INTO dbo.orders VALUES ('1', '1', '1', '101', '3.00', '2024-01-01 01:02:03.456', 'true');
INSERT INTO dbo.orders VALUES ('2', '1', '2', '102', '-2.25', NULL, 'true');
INSERT INTO dbo.orders VALUES ('4', '1', '2', '104', '8.00', NULL, 'true');
INSERT INTO dbo.orders VALUES ('5', '1', '1', '105', '10.00', NULL, 'false');
INSERT INTO dbo.orders VALUES ('6', '1', '2', '106', '6.00', NULL, 'true');

CREATE TABLE dbo.tags (code character varying(10) NOT NULL, label character varying(40));
ALTER TABLE dbo.tags ADD CONSTRAINT tags_pk_04dae337 PRIMARY KEY (code);
INSERT INTO dbo.tags VALUES ('ab', 'one');
INSERT INTO dbo.tags VALUES ('ef', 'three');
