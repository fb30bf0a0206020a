CREATE SCHEMA ctsync;
CREATE SCHEMA dbo;

CREATE TABLE ctsync.ctsync_copies (destination_id text NOT NULL, source_id text NOT NULL, sweeper_id text NOT NULL, state text NOT NULL);
ALTER TABLE ctsync.ctsync_copies ADD CONSTRAINT ctsync_copies_pkey PRIMARY KEY (destination_id, source_id);
INSERT INTO ctsync.ctsync_copies VALUES ('64ecce796a1fa8a5f0d8602304dc275c', '534457dd655a76ccf304b5f52f235cfb', '', '{"feed":{"table":{"schema":"dbo","table":"notes"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"notes"}}},"generation":0,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES ('64ecce796a1fa8a5f0d8602304dc275c', '5e0197d38cf0cca29b50d4eb0acb7936', '', '{"feed":{"table":{"schema":"dbo","table":"notes"},"origin":{"server":"p without versions","database":"ctsync_golden","name":{"schema":"dbo","table":"notes"}}},"generation":0,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES ('e65f7f779fc9b4a649f006108f078c99', 'b796cfc4e18fd32517ff683656cf9900', '', '{"feed":{"table":{"schema":"dbo","table":"cities"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"north"}}},"generation":1798525192481,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES ('e65f7f779fc9b4a649f006108f078c99', 'd8c3a2566f269b984b4943c996de9845', '', '{"feed":{"table":{"schema":"dbo","table":"cities"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"south"}}},"generation":1798525192481,"publication":"","noting":false,"finish":null,"relapsedRun":0}');
INSERT INTO ctsync.ctsync_copies VALUES ('f0b5bc5aa600622d47cc2f03002960bb', 'e03f25b5a3f8f443f99e79181b2973d7', '', '{"feed":{"table":{"schema":"dbo","table":"stock"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"stock"}}},"generation":1798525192481,"publication":"","noting":false,"finish":null,"relapsedRun":0}');

CREATE TABLE ctsync.ctsync_format (version integer NOT NULL);
ALTER TABLE ctsync.ctsync_format ADD CONSTRAINT ctsync_format_pkey PRIMARY KEY (version);
INSERT INTO ctsync.ctsync_format VALUES ('1');

CREATE TABLE ctsync.ctsync_log (logged_at timestamp(3) with time zone NOT NULL, sink text NOT NULL, table_name text NOT NULL, from_version bigint NOT NULL, to_version bigint NOT NULL, rows_inserted bigint NOT NULL, rows_updated bigint NOT NULL, rows_deleted bigint NOT NULL, lag_ms bigint NOT NULL, status text NOT NULL, detail text NOT NULL);
CREATE INDEX ctsync_log_time ON ctsync.ctsync_log USING btree (logged_at);
CREATE INDEX ctsync_log_version ON ctsync.ctsync_log USING btree (to_version);
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:19:55.212+00', 'sink', 'dbo.cities', '0', '0', '2', '0', '0', '2689', 'COPYING', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:19:55.213+00', 'sink', 'dbo.cities', '0', '0', '2', '0', '0', '2704', 'COPYING', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:19:55.213+00', 'sink', 'dbo.notes', '0', '0', '2', '0', '0', '0', 'APPLIED', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:19:55.213+00', 'sink', 'dbo.stock', '0', '0', '1', '1', '0', '2728', 'COPYING', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:19:55.259+00', 'sink', 'dbo.stock', '0', '0', '0', '0', '1', '0', 'SWEPT', '');
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:19:55.905+00', 'sink', 'dbo.notes', '0', '0', '1', '0', '1', '0', 'APPLIED', '');

CREATE TABLE ctsync.ctsync_offsets (id text NOT NULL, sink text NOT NULL, topic text NOT NULL, kafka_partition integer NOT NULL, next_offset bigint NOT NULL, stamps text NOT NULL);
ALTER TABLE ctsync.ctsync_offsets ADD CONSTRAINT ctsync_offsets_pkey PRIMARY KEY (id);
INSERT INTO ctsync.ctsync_offsets VALUES ('10a97a9c516b65fcca95d4c9c84f7e04', 'sink', 'p.control', '2', '3', '{"timestamp":17,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('11571f8b1765cf5816a242f90b940a82', 'sink', 'p.ctsync_golden.dbo.notes', '2', '4', '{"timestamp":23,"tables":{"534457dd655a76ccf304b5f52f235cfb":{"tableCreated":1798525191647,"generation":1798525192481,"fullCopy":true,"definition":1798525192481,"run":1798525192270,"asOf":2}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('5829168ce44a3f39bc5ffc34493f15f2', 'sink', 'p.ctsync_golden.dbo.notes', '0', '1', '{"timestamp":21,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('61e705def457508cbaa5090c54aa3aa2', 'sink', 'p.ctsync_golden.dbo.south', '1', '2', '{"timestamp":14,"tables":{"d8c3a2566f269b984b4943c996de9845":{"tableCreated":1798525191557,"generation":1798525192481,"fullCopy":true,"definition":1798525192481,"run":1798525192270,"asOf":0}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('90a716112c80e4b16bdc6417abf1b71b', 'sink', 'p.control', '0', '8', '{"timestamp":25,"tables":{},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('93f71671bf56ce17367745fb19a85be7', 'sink', 'p.ctsync_golden.dbo.north', '2', '2', '{"timestamp":10,"tables":{"b796cfc4e18fd32517ff683656cf9900":{"tableCreated":1798525191473,"generation":1798525192481,"fullCopy":true,"definition":1798525192481,"run":1798525192270,"asOf":0}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('be64f00a6c08c8717e71528b103d9146', 'sink', 'p.ctsync_golden.dbo.stock', '2', '2', '{"timestamp":16,"tables":{"e03f25b5a3f8f443f99e79181b2973d7":{"tableCreated":1798525191573,"generation":1798525192481,"fullCopy":true,"definition":1798525192481,"run":1798525192270,"asOf":0}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('ccf51b3125c17d6aa09a1558cc72d3a9', 'sink', 'p.control', '1', '4', '{"timestamp":26,"tables":{},"mark":null,"standing":null}');

CREATE TABLE ctsync.ctsync_publications (id text NOT NULL, sink text NOT NULL, topic text NOT NULL, state text NOT NULL);
ALTER TABLE ctsync.ctsync_publications ADD CONSTRAINT ctsync_publications_pkey PRIMARY KEY (id);

CREATE TABLE ctsync.ctsync_tables (destination_id text NOT NULL, source_id text NOT NULL, destination_table text NOT NULL, source_table text NOT NULL, revision bigint NOT NULL, links text NOT NULL);
ALTER TABLE ctsync.ctsync_tables ADD CONSTRAINT ctsync_tables_pkey PRIMARY KEY (destination_id, source_id);
INSERT INTO ctsync.ctsync_tables VALUES ('e65f7f779fc9b4a649f006108f078c99', 'b796cfc4e18fd32517ff683656cf9900', 'dbo.cities', 'ctsync_golden.dbo.north', '2', '{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"north"}},"createdBySink":true,"tableCreated":1798525191473,"generation":1798525192481,"definition":1798525192481,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"city","column":"city","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES ('e65f7f779fc9b4a649f006108f078c99', 'd8c3a2566f269b984b4943c996de9845', 'dbo.cities', 'ctsync_golden.dbo.south', '2', '{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"south"}},"createdBySink":true,"tableCreated":1798525191557,"generation":1798525192481,"definition":1798525192481,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"city","column":"city","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');
INSERT INTO ctsync.ctsync_tables VALUES ('f0b5bc5aa600622d47cc2f03002960bb', 'e03f25b5a3f8f443f99e79181b2973d7', 'dbo.stock', 'ctsync_golden.dbo.stock', '1', '{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"stock"}},"createdBySink":false,"tableCreated":1798525191573,"generation":1798525192481,"definition":1798525192481,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"units","column":"units","type":"int","collation":null,"nullable":false}]}');

CREATE TABLE dbo.cities (id integer NOT NULL, city character varying(20));
ALTER TABLE dbo.cities ADD CONSTRAINT cities_pk_84d82fdf PRIMARY KEY (id);
INSERT INTO dbo.cities VALUES ('1', 'Oslo');
INSERT INTO dbo.cities VALUES ('11', 'Rome');
INSERT INTO dbo.cities VALUES ('12', 'Faro');
INSERT INTO dbo.cities VALUES ('2', 'Umeå');

CREATE TABLE dbo.notes (id integer NOT NULL, body character varying(20));
ALTER TABLE dbo.notes ADD CONSTRAINT notes_pk_2e894200 PRIMARY KEY (id);
INSERT INTO dbo.notes VALUES ('1', 'one');
INSERT INTO dbo.notes VALUES ('3', 'three');

CREATE TABLE dbo.stock (id integer NOT NULL, units bigint NOT NULL, shelf character varying(9));
ALTER TABLE dbo.stock ADD CONSTRAINT stock_pkey PRIMARY KEY (id);
INSERT INTO dbo.stock VALUES ('1', '10', 'top');
INSERT INTO dbo.stock VALUES ('2', '20', NULL);
