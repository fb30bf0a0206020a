CREATE SCHEMA ctsync;
CREATE SCHEMA dbo;

CREATE TABLE ctsync.ctsync_copies (destination_id text NOT NULL, source_id text NOT NULL, sweeper_id text NOT NULL, state text NOT NULL);
ALTER TABLE ctsync.ctsync_copies ADD CONSTRAINT ctsync_copies_pkey PRIMARY KEY (destination_id, source_id);
INSERT INTO ctsync.ctsync_copies VALUES ('5394b6555929a0a46097e1193831f83d', 'ab0cf60a726635bdf00ae71a2537561a', '', '{"feed":{"table":{"schema":"dbo","table":"customers"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"customers"}}},"generation":1798525212144,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES ('77fb58663df806d7fedeeb1e2e7be711', 'db2b789c7b4dd6cdb229ab5035cff8f3', '', '{"feed":{"table":{"schema":"dbo","table":"orders"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"orders"}}},"generation":1798525212144,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES ('81066fa1427e4517132bd196675c689d', '505d0d455c22175f16fe8a4e5f2bdf96', '', '{"feed":{"table":{"schema":"dbo","table":"products"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"products"}}},"generation":1798525212144,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES ('f385f21d1aa4b8864dd9966b676081f5', '90a1edc39e2e840148d764ecfc95fc67', '', '{"feed":{"table":{"schema":"dbo","table":"tags"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"tags"}}},"generation":1798525212144,"publication":"p.all","noting":false,"finish":null,"relapsedRun":0}');

CREATE TABLE ctsync.ctsync_format (version integer NOT NULL);
ALTER TABLE ctsync.ctsync_format ADD CONSTRAINT ctsync_format_pkey PRIMARY KEY (version);
INSERT INTO ctsync.ctsync_format VALUES ('1');

CREATE TABLE ctsync.ctsync_keys (id text COLLATE "C" NOT NULL, generation bigint NOT NULL, version bigint NOT NULL, spelling text);
ALTER TABLE ctsync.ctsync_keys ADD CONSTRAINT ctsync_keys_pkey PRIMARY KEY (id);
INSERT INTO ctsync.ctsync_keys VALUES ('24e2c9a88f0650280a64920ee14e486c', '1798525212144', '1', 'ef');
INSERT INTO ctsync.ctsync_keys VALUES ('2ea3e9f4a512e4d83e2e2f64e0363c43', '1798525212144', '0', 'ab');
INSERT INTO ctsync.ctsync_keys VALUES ('e41da73a9fc51b2a09742a87c3be5cbf', '1798525212144', '1', 'cd');

CREATE TABLE ctsync.ctsync_log (logged_at timestamp(3) with time zone NOT NULL, sink text NOT NULL, table_name text NOT NULL, from_version bigint NOT NULL, to_version bigint NOT NULL, rows_inserted bigint NOT NULL, rows_updated bigint NOT NULL, rows_deleted bigint NOT NULL, lag_ms bigint NOT NULL, status text NOT NULL, detail text NOT NULL);
CREATE INDEX ctsync_log_time ON ctsync.ctsync_log USING btree (logged_at);
CREATE INDEX ctsync_log_version ON ctsync.ctsync_log USING btree (to_version);
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:12.782+00', 'sink', 'dbo.customers', '0', '0', '2', '0', '0', '637', 'COPYING', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:12.782+00', 'sink', 'dbo.orders', '0', '0', '6', '0', '0', '637', 'COPYING', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:12.782+00', 'sink', 'dbo.products', '0', '0', '2', '0', '0', '637', 'COPYING', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:12.782+00', 'sink', 'dbo.tags', '0', '0', '2', '0', '0', '637', 'COPYING', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:12.782+00', 'sink', 'p.all', '0', '0', '0', '0', '0', '0', 'CONSISTENT', 'Every table is copied, and its constraints are in force.');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:12.79+00', 'sink', 'dbo.customers', '0', '0', '0', '0', '0', '0', 'OK', '2 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:12.79+00', 'sink', 'dbo.orders', '0', '0', '0', '0', '0', '0', 'OK', '6 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:12.79+00', 'sink', 'dbo.products', '0', '0', '0', '0', '0', '0', 'OK', '2 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:12.79+00', 'sink', 'dbo.tags', '0', '0', '0', '0', '0', '0', 'OK', '2 rows');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:13.317+00', 'sink', 'dbo.customers', '1', '1', '1', '0', '0', '403', 'APPLIED', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:13.317+00', 'sink', 'dbo.orders', '1', '1', '0', '1', '0', '403', 'APPLIED', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:13.317+00', 'sink', 'dbo.tags', '1', '1', '1', '0', '1', '403', 'APPLIED', '');

CREATE TABLE ctsync.ctsync_offsets (id text NOT NULL, sink text NOT NULL, topic text NOT NULL, kafka_partition integer NOT NULL, next_offset bigint NOT NULL, stamps text NOT NULL);
ALTER TABLE ctsync.ctsync_offsets ADD CONSTRAINT ctsync_offsets_pkey PRIMARY KEY (id);
INSERT INTO ctsync.ctsync_offsets VALUES ('29010bd76be60d3afec01e3d4610cfa8', 'sink', 'p.all', '0', '40', '{"timestamp":0,"tables":{},"mark":{"run":1798525212126,"sequence":40},"standing":{"version":1,"reached":1}}');

CREATE TABLE ctsync.ctsync_publications (id text NOT NULL, sink text NOT NULL, topic text NOT NULL, state text NOT NULL);
ALTER TABLE ctsync.ctsync_publications ADD CONSTRAINT ctsync_publications_pkey PRIMARY KEY (id);
INSERT INTO ctsync.ctsync_publications VALUES ('c0a2a0f901c5114c1fe0cdc4e0e43d90', 'sink', 'p.all', '{"consistent":true,"members":[{"schema":"dbo","table":"customers"},{"schema":"dbo","table":"orders"},{"schema":"dbo","table":"products"},{"schema":"dbo","table":"tags"}],"copying":[],"left":[],"suspended":[],"made":[{"table":{"schema":"dbo","table":"customers"},"name":"one_email_5deb2dd5","parent":null,"stricter":false,"signature":"44c5ef4acbd4a9ba"},{"table":{"schema":"dbo","table":"customers"},"name":"one_nick_5deb2dd5","parent":null,"stricter":false,"signature":"6cb30edb4d206797"},{"table":{"schema":"dbo","table":"orders"},"name":"one_receipt_d6b3fdc9","parent":null,"stricter":false,"signature":"94ca21d6d2791c75"},{"table":{"schema":"dbo","table":"orders"},"name":"ordered_by_d6b3fdc9","parent":{"schema":"dbo","table":"customers"},"stricter":false,"signature":"f47b58bba769eefa"}],"edges":[]}');

CREATE TABLE ctsync.ctsync_tables (destination_id text NOT NULL, source_id text NOT NULL, destination_table text NOT NULL, source_table text NOT NULL, revision bigint NOT NULL, links text NOT NULL);
ALTER TABLE ctsync.ctsync_tables ADD CONSTRAINT ctsync_tables_pkey PRIMARY KEY (destination_id, source_id);
INSERT INTO ctsync.ctsync_tables VALUES ('5394b6555929a0a46097e1193831f83d', 'ab0cf60a726635bdf00ae71a2537561a', 'dbo.customers', 'ctsync_golden.dbo.customers', '2', '{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"customers"}},"createdBySink":true,"tableCreated":1798525211987,"generation":1798525212144,"definition":1798525212938,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"email","column":"email","type":"nvarchar(40)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":false},{"id":3,"wanted":"nick","column":"nick","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true},{"id":5,"wanted":"fax","column":"fax","type":"int","collation":null,"nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES ('77fb58663df806d7fedeeb1e2e7be711', 'db2b789c7b4dd6cdb229ab5035cff8f3', 'dbo.orders', 'ctsync_golden.dbo.orders', '1', '{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"orders"}},"createdBySink":true,"tableCreated":1798525211993,"generation":1798525212144,"definition":1798525212144,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"line","column":"line","type":"smallint","collation":null,"nullable":false},{"id":3,"wanted":"customer","column":"customer","type":"int","collation":null,"nullable":false},{"id":4,"wanted":"receipt","column":"receipt","type":"int","collation":null,"nullable":false},{"id":5,"wanted":"total","column":"total","type":"decimal(9,2)","collation":null,"nullable":true},{"id":6,"wanted":"placed","column":"placed","type":"datetime2(3)","collation":null,"nullable":true},{"id":7,"wanted":"paid","column":"paid","type":"bit","collation":null,"nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES ('81066fa1427e4517132bd196675c689d', '505d0d455c22175f16fe8a4e5f2bdf96', 'dbo.products', 'ctsync_golden.dbo.products', '1', '{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"products"}},"createdBySink":true,"tableCreated":1798525212020,"generation":1798525212144,"definition":1798525212144,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"category","column":"category","type":"int","collation":null,"nullable":false},{"id":3,"wanted":"price","column":"price","type":"decimal(12,2)","collation":null,"nullable":false}]}');
INSERT INTO ctsync.ctsync_tables VALUES ('f385f21d1aa4b8864dd9966b676081f5', '90a1edc39e2e840148d764ecfc95fc67', 'dbo.tags', 'ctsync_golden.dbo.tags', '1', '{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"tags"}},"createdBySink":true,"tableCreated":1798525212003,"generation":1798525212144,"definition":1798525212144,"links":[{"id":1,"wanted":"code","column":"code","type":"varchar(10)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":false},{"id":2,"wanted":"label","column":"label","type":"nvarchar(40)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');

CREATE TABLE dbo.customers (id integer NOT NULL, email character varying(40) NOT NULL, nick character varying(20), fax integer);
ALTER TABLE dbo.customers ADD CONSTRAINT customers_pk_f35705d1 PRIMARY KEY (id);
CREATE UNIQUE INDEX one_email_5deb2dd5 ON dbo.customers USING btree (email);
CREATE UNIQUE INDEX one_nick_5deb2dd5 ON dbo.customers USING btree (nick) WHERE (nick IS NOT NULL);
INSERT INTO dbo.customers VALUES ('1', 'ann@example.com', 'Änn', '1');
INSERT INTO dbo.customers VALUES ('2', 'bob@example.com', NULL, '2');
INSERT INTO dbo.customers VALUES ('3', 'cy@example.com', NULL, NULL);

CREATE TABLE dbo.orders (id integer NOT NULL, line smallint NOT NULL, customer integer NOT NULL, receipt integer NOT NULL, total numeric(9,2), placed timestamp(3) without time zone, paid boolean);
ALTER TABLE dbo.orders ADD CONSTRAINT orders_pk_a19fe74f PRIMARY KEY (id, line);
CREATE UNIQUE INDEX one_receipt_d6b3fdc9 ON dbo.orders USING btree (receipt);
INSERT INTO dbo.orders VALUES ('1', '1', '1', '101', '1.50', '2024-01-01 01:02:03.456', 'true');
INSERT INTO dbo.orders VALUES ('2', '1', '2', '102', '-2.25', NULL, 'true');
INSERT INTO dbo.orders VALUES ('3', '1', '1', '103', '3.00', NULL, NULL);
INSERT INTO dbo.orders VALUES ('4', '1', '2', '104', '4.00', NULL, 'true');
INSERT INTO dbo.orders VALUES ('5', '1', '1', '105', '5.00', NULL, 'false');
INSERT INTO dbo.orders VALUES ('6', '1', '2', '106', '6.00', NULL, 'true');

CREATE TABLE dbo.products (id integer NOT NULL, category integer NOT NULL, price numeric(12,2) NOT NULL);
ALTER TABLE dbo.products ADD CONSTRAINT products_pk_62e9a8b9 PRIMARY KEY (id);
INSERT INTO dbo.products VALUES ('1', '1', '10.00');
INSERT INTO dbo.products VALUES ('2', '2', '20.00');

CREATE TABLE dbo.tags (code character varying(10) NOT NULL, label character varying(40));
ALTER TABLE dbo.tags ADD CONSTRAINT tags_pk_65cfd733 PRIMARY KEY (code);
INSERT INTO dbo.tags VALUES ('ab', 'one');
INSERT INTO dbo.tags VALUES ('ef', 'three');

ALTER TABLE dbo.orders ADD CONSTRAINT ordered_by_d6b3fdc9 FOREIGN KEY (customer) REFERENCES dbo.customers(id);
CREATE PROCEDURE dbo.reprice(percent numeric, category integer) LANGUAGE plpgsql AS $$ BEGIN
UPDATE dbo.products AS p SET price = round(p.price * (100 + percent) * 0.01, 2)
WHERE reprice.category IS NULL OR p.category = reprice.category; END $$;
