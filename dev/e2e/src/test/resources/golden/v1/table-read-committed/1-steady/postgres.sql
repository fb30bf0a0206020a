CREATE SCHEMA ctsync;
CREATE SCHEMA dbo;

CREATE TABLE ctsync.ctsync_copies (destination_id text NOT NULL, source_id text NOT NULL, sweeper_id text NOT NULL, state text NOT NULL);
ALTER TABLE ctsync.ctsync_copies ADD CONSTRAINT ctsync_copies_pkey PRIMARY KEY (destination_id, source_id);
INSERT INTO ctsync.ctsync_copies VALUES ('64ecce796a1fa8a5f0d8602304dc275c', '534457dd655a76ccf304b5f52f235cfb', '', '{"feed":{"table":{"schema":"dbo","table":"notes"},"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"notes"}}},"generation":0,"publication":"","noting":false,"finish":null,"relapsedRun":0}');

CREATE TABLE ctsync.ctsync_format (version integer NOT NULL);
ALTER TABLE ctsync.ctsync_format ADD CONSTRAINT ctsync_format_pkey PRIMARY KEY (version);
INSERT INTO ctsync.ctsync_format VALUES ('1');

CREATE TABLE ctsync.ctsync_log (logged_at timestamp(3) with time zone NOT NULL, sink text NOT NULL, table_name text NOT NULL, from_version bigint NOT NULL, to_version bigint NOT NULL, rows_inserted bigint NOT NULL, rows_updated bigint NOT NULL, rows_deleted bigint NOT NULL, lag_ms bigint NOT NULL, status text NOT NULL, detail text NOT NULL);
CREATE INDEX ctsync_log_time ON ctsync.ctsync_log USING btree (logged_at);
CREATE INDEX ctsync_log_version ON ctsync.ctsync_log USING btree (to_version);
INSERT INTO ctsync.ctsync_log VALUES ('2026-12-29 06:20:01.383+00', 'sink', 'dbo.notes', '1', '1', '2', '0', '0', '92', 'APPLIED', '');

CREATE TABLE ctsync.ctsync_offsets (id text NOT NULL, sink text NOT NULL, topic text NOT NULL, kafka_partition integer NOT NULL, next_offset bigint NOT NULL, stamps text NOT NULL);
ALTER TABLE ctsync.ctsync_offsets ADD CONSTRAINT ctsync_offsets_pkey PRIMARY KEY (id);
INSERT INTO ctsync.ctsync_offsets VALUES ('11571f8b1765cf5816a242f90b940a82', 'sink', 'p.ctsync_golden.dbo.notes', '2', '2', '{"timestamp":3,"tables":{"534457dd655a76ccf304b5f52f235cfb":{"tableCreated":1798525201040,"generation":1798525201064,"fullCopy":false,"definition":1798525201064,"run":1798525201057,"asOf":1}},"mark":null,"standing":null}');
INSERT INTO ctsync.ctsync_offsets VALUES ('90a716112c80e4b16bdc6417abf1b71b', 'sink', 'p.control', '0', '1', '{"timestamp":1,"tables":{},"mark":null,"standing":null}');

CREATE TABLE ctsync.ctsync_publications (id text NOT NULL, sink text NOT NULL, topic text NOT NULL, state text NOT NULL);
ALTER TABLE ctsync.ctsync_publications ADD CONSTRAINT ctsync_publications_pkey PRIMARY KEY (id);

CREATE TABLE ctsync.ctsync_tables (destination_id text NOT NULL, source_id text NOT NULL, destination_table text NOT NULL, source_table text NOT NULL, revision bigint NOT NULL, links text NOT NULL);
ALTER TABLE ctsync.ctsync_tables ADD CONSTRAINT ctsync_tables_pkey PRIMARY KEY (destination_id, source_id);
INSERT INTO ctsync.ctsync_tables VALUES ('64ecce796a1fa8a5f0d8602304dc275c', '534457dd655a76ccf304b5f52f235cfb', 'dbo.notes', 'ctsync_golden.dbo.notes', '1', '{"origin":{"server":"p","database":"ctsync_golden","name":{"schema":"dbo","table":"notes"}},"createdBySink":true,"tableCreated":1798525201040,"generation":1798525201064,"definition":1798525201064,"links":[{"id":1,"wanted":"id","column":"id","type":"int","collation":null,"nullable":false},{"id":2,"wanted":"body","column":"body","type":"nvarchar(20)","collation":"SQL_Latin1_General_CP1_CI_AS","nullable":true}]}');

CREATE TABLE dbo.notes (id integer NOT NULL, body character varying(20));
ALTER TABLE dbo.notes ADD CONSTRAINT notes_pk_a4957a0b PRIMARY KEY (id);
INSERT INTO dbo.notes VALUES ('1', 'one');
INSERT INTO dbo.notes VALUES ('2', 'two');
