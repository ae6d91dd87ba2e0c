CREATE SCHEMA spinne_index;
CREATE TABLE spinne_index.contents (
    document bigint NOT NULL,
    head bytea NOT NULL,
    text bytea NOT NULL,
    tail bytea NOT NULL,
    sections bytea DEFAULT '\x'::bytea NOT NULL
);
CREATE TABLE spinne_index.dictionary (
    length smallint NOT NULL,
    entry bytea NOT NULL
);
CREATE TABLE spinne_index.documents (
    id bigint NOT NULL,
    name bytea NOT NULL,
    source_name bytea NOT NULL,
    source bytea NOT NULL,
    key bytea NOT NULL,
    version bigint NOT NULL,
    deleted timestamp with time zone,
    date bigint DEFAULT 0 NOT NULL,
    title_bytes integer DEFAULT 0 NOT NULL,
    text_bytes integer DEFAULT 0 NOT NULL,
    acl bytea,
    readers text[],
    rules jsonb
);
ALTER TABLE spinne_index.documents ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME spinne_index.documents_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE spinne_index.field_values (
    document bigint NOT NULL,
    field bytea NOT NULL,
    label bytea NOT NULL,
    value bytea NOT NULL
);
CREATE TABLE spinne_index.languages (
    bits integer NOT NULL
);
CREATE TABLE spinne_index.passages (
    document bigint NOT NULL,
    number integer NOT NULL,
    terms tsvector NOT NULL
);
CREATE TABLE spinne_index.spinne_format (
    kind text NOT NULL,
    version integer NOT NULL
);
INSERT INTO spinne_index.contents VALUES (2, '\x7b2275726c223a2268747470733a2f2f6578616d706c652e636f6d2f6465222c227469746c65223a2248c3a475736572222c226c616e6775616765223a226465227d', '\x4dc3bc6c6c6572732055726c61756273616e747261672066c3bc7220e69db1e4baac', '\x7b7d', '\x');
INSERT INTO spinne_index.contents VALUES (3, '\x7b2275726c223a2268747470733a2f2f6578616d706c652e636f6d2f656e222c227469746c65223a2252756e6e696e67222c226e6f5f736e6970706574223a5b7b227374617274223a302c22656e64223a357d5d2c226c616e6775616765223a22656e222c226d656469615f74797065223a22746578742f68746d6c222c226d6f646966696564223a22323032342d30332d30315431323a30303a30305a222c227472756e6361746564223a747275652c226669656c6473223a5b7b226e616d65223a22617574686f72222c2274797065223a2275726c222c226661636574223a747275652c2276616c756573223a5b7b2274657874223a226d61696c746f3a6a6f406578616d706c652e636f6d222c22616e6e6f746174696f6e73223a5b7b226e616d65223a227465616d222c2274657874223a2253616c6573222c226661636574223a747275657d2c7b226e616d65223a2270726f66696c65222c2274657874223a226465222c227265666572656e6365223a747275657d5d7d5d7d5d7d', '\x4d656e752e20436f6e6669677572696e67207468652073657276657273', '\x7b226d61726b646f776e223a22232052756e6e696e67222c226368756e6b73223a5b7b226964223a226331222c2274657874223a2252756e6e696e67222c2268656164696e6773223a5b2252756e6e696e67225d2c22667261676d656e74223a22746f70222c2270616765223a317d5d7d', '\x');
INSERT INTO spinne_index.contents VALUES (5, '\x7b226c616e6775616765223a226672227d', '\x4163637565696c0a52c3a9736561750a4c657320c3a96cc3a8766573206f6e74206c652057692d46692e', '\x7b7d', '\x04000e020000100e0406167225433325413973656175');
INSERT INTO spinne_index.dictionary VALUES (3, '\x3d636f6d');
INSERT INTO spinne_index.dictionary VALUES (11, '\x3d636f6e6669677572696e67');
INSERT INTO spinne_index.dictionary VALUES (7, '\x3d6578616d706c65');
INSERT INTO spinne_index.dictionary VALUES (3, '\x3d6675723d66c3bc72');
INSERT INTO spinne_index.dictionary VALUES (6, '\x3d6861757365723d68c3a475736572');
INSERT INTO spinne_index.dictionary VALUES (6, '\x3d6d61696c746f');
INSERT INTO spinne_index.dictionary VALUES (4, '\x3d6d656e75');
INSERT INTO spinne_index.dictionary VALUES (7, '\x3d6d756c6c6572733d6dc3bc6c6c657273');
INSERT INTO spinne_index.dictionary VALUES (7, '\x3d72756e6e696e67');
INSERT INTO spinne_index.dictionary VALUES (5, '\x3d73616c6573');
INSERT INTO spinne_index.dictionary VALUES (7, '\x3d73657276657273');
INSERT INTO spinne_index.dictionary VALUES (3, '\x3d746865');
INSERT INTO spinne_index.dictionary VALUES (13, '\x3d75726c61756273616e74726167');
INSERT INTO spinne_index.dictionary VALUES (7, '\x3d6163637565696c');
INSERT INTO spinne_index.dictionary VALUES (6, '\x3d656c657665733dc3a96cc3a8766573');
INSERT INTO spinne_index.dictionary VALUES (3, '\x3d6c6573');
INSERT INTO spinne_index.dictionary VALUES (3, '\x3d6f6e74');
INSERT INTO spinne_index.dictionary VALUES (6, '\x3d7265736561753d72c3a973656175');
INSERT INTO spinne_index.dictionary VALUES (4, '\x3d776966693d77692d6669');
INSERT INTO spinne_index.documents OVERRIDING SYSTEM VALUE VALUES (3, '\xfd92fd92f621ae516e948fe8a0b965d00ae9bc09', '\x486c4430e65e835c9dc92eca613bf81f44d4bcd7', '\x66697874757265', '\x656e', 1152921504606846976, NULL, 1709294400000000, 7, 29, '\x5b5b7b22616374696f6e223a2264656e79222c227072696e636970616c223a226775657374227d2c7b22616374696f6e223a226772616e74222c227072696e636970616c223a2265766572796f6e65227d5d5d', '{everyone}', '[{"if": ["guest"]}]');
INSERT INTO spinne_index.documents OVERRIDING SYSTEM VALUE VALUES (2, '\xf5fe72a7f56b1c07fdbb7365997d5fcc55139b85', '\x486c4430e65e835c9dc92eca613bf81f44d4bcd7', '\x66697874757265', '\x6465', 2, NULL, -9223372036854775808, 7, 34, '\x5b5b7b22616374696f6e223a226772616e74222c227072696e636970616c223a225374616666227d5d5d', '{staff}', NULL);
INSERT INTO spinne_index.documents OVERRIDING SYSTEM VALUE VALUES (1, '\x58d013f55dacac7334e176c9c4c9da4962c4ff3e', '\x486c4430e65e835c9dc92eca613bf81f44d4bcd7', '\x66697874757265', '\x676f6e65', 1, '2026-12-29 10:21:02.775703+00', -9223372036854775808, 0, 0, NULL, NULL, NULL);
INSERT INTO spinne_index.documents OVERRIDING SYSTEM VALUE VALUES (5, '\x6ff0d2007f49debf1a1687aae962484343a61347', '\x3663d572b57de2e87aa85bf77ca8b9341d63b369', '\x73656374696f6e73', '\x6672', 1, NULL, -9223372036854775808, 0, 42, '\x5b5b7b22616374696f6e223a226772616e74222c227072696e636970616c223a2265766572796f6e65227d5d5d', '{everyone}', NULL);
INSERT INTO spinne_index.field_values VALUES (3, '\xe23b24498572eda64425fce5adabedc4accb018d', '\x65ea547e28c79c4068c42d92e616f3dd6c4f94da', '\x6d61696c746f3a6a6f406578616d706c652e636f6d');
INSERT INTO spinne_index.field_values VALUES (3, '\xa6823310b138127f277b9f60750e1957cdc9b8f1', '\x06c1711d2383ed6fe0745a511b825cbbeee04f0e', '\x53616c6573');
INSERT INTO spinne_index.languages VALUES (7);
INSERT INTO spinne_index.languages VALUES (128);
INSERT INTO spinne_index.passages VALUES (2, 1, '''<dgartnasbualru'':6 ''<dllum'':5 ''dfur'':7 ''dhaus'':1A ''dhauser'':1A ''dmull'':5 ''dmullers'':5 ''durlaubsantrag'':6 ''e京'':9 ''e東'':8');
INSERT INTO spinne_index.passages VALUES (2, 65, '''=fur=für'' ''=hauser=häuser'' ''=mullers=müllers'' ''=urlaubsantrag''');
INSERT INTO spinne_index.passages VALUES (3, 1, '''_'':7B,9B ''ecom'':6B ''econfigur'':13 ''econfiguring'':13 ''eexampl'':5B ''eexample'':5B ''ejo'':4B ''emailto'':3B ''emenu'':12 ''erun'':1A ''erunning'':1A ''esale'':8B ''esales'':8B ''eserver'':15 ''eservers'':15 ''ethe'':14 ''~eexamplecom'':6B');
INSERT INTO spinne_index.passages VALUES (3, 65, '''=com'' ''=configuring'' ''=example'' ''=mailto'' ''=menu'' ''=running'' ''=sales'' ''=servers'' ''=the''');
INSERT INTO spinne_index.passages VALUES (5, 1, '''_'':4C,6C ''faccueil'':3C,8 ''felev'':11 ''feleves'':11 ''ffi'':15 ''fle'':10,13 ''fles'':10 ''font'':12 ''freseau'':5C,9 ''fwi'':14 ''~fwif'':15');
INSERT INTO spinne_index.passages VALUES (5, 65, '''=accueil'' ''=eleves=élèves'' ''=les'' ''=ont'' ''=reseau=réseau'' ''=wifi=wi-fi''');
INSERT INTO spinne_index.spinne_format VALUES ('search index', 2);
SELECT pg_catalog.setval('spinne_index.documents_id_seq', 5, true);
ALTER TABLE ONLY spinne_index.contents
    ADD CONSTRAINT contents_pkey PRIMARY KEY (document);
ALTER TABLE ONLY spinne_index.dictionary
    ADD CONSTRAINT dictionary_pkey PRIMARY KEY (length, entry);
ALTER TABLE ONLY spinne_index.documents
    ADD CONSTRAINT documents_name_key UNIQUE (name);
ALTER TABLE ONLY spinne_index.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY spinne_index.field_values
    ADD CONSTRAINT field_values_pkey PRIMARY KEY (document, field, label);
ALTER TABLE ONLY spinne_index.languages
    ADD CONSTRAINT languages_pkey PRIMARY KEY (bits);
ALTER TABLE ONLY spinne_index.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (document, number);
ALTER TABLE ONLY spinne_index.spinne_format
    ADD CONSTRAINT spinne_format_pkey PRIMARY KEY (kind);
CREATE INDEX documents_by_deletion ON spinne_index.documents USING btree (deleted) WHERE (deleted IS NOT NULL);
CREATE INDEX documents_by_source ON spinne_index.documents USING btree (source_name, name) WHERE (deleted IS NULL);
CREATE INDEX field_values_by_label ON spinne_index.field_values USING btree (label, document);
CREATE INDEX passages_by_term ON spinne_index.passages USING gin (terms);
