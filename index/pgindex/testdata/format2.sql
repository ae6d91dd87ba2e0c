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
    rules jsonb,
    listing boolean DEFAULT false NOT NULL,
    fingerprint bytea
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
INSERT INTO spinne_index.contents VALUES (5, '\x7b227469746c65223a22477565737473222c226c697374696e67223a747275657d', '\x477565737473207061726b', '\x7b7d', '\x');
INSERT INTO spinne_index.contents VALUES (6, '\x7b2275726c223a2268747470733a2f2f6578616d706c652e636f6d2f70616765222c2274656d706c617465223a5b7b227374617274223a302c22656e64223a377d5d7d', '\x496d7072696e7420477565737473207061726b20696e20746865207961726420626568696e642074686520686f7573652c20616e6420676574206120626164676520666f72207468652064617920617420746865206465736b206e65787420746f20746865206c6966742e', '\x7b7d', '\x');
INSERT INTO spinne_index.contents VALUES (7, '\x7b226c616e6775616765223a226672227d', '\x4163637565696c0a52c3a9736561750a4c657320c3a96cc3a8766573206f6e74206c652057692d46692e', '\x7b7d', '\x04000e020000100e0406167225433325413973656175');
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
INSERT INTO spinne_index.dictionary VALUES (3, '\x3d616e64');
INSERT INTO spinne_index.dictionary VALUES (5, '\x3d6261646765');
INSERT INTO spinne_index.dictionary VALUES (6, '\x3d626568696e64');
INSERT INTO spinne_index.dictionary VALUES (3, '\x3d646179');
INSERT INTO spinne_index.dictionary VALUES (4, '\x3d6465736b');
INSERT INTO spinne_index.dictionary VALUES (6, '\x3d656c657665733dc3a96cc3a8766573');
INSERT INTO spinne_index.dictionary VALUES (3, '\x3d666f72');
INSERT INTO spinne_index.dictionary VALUES (3, '\x3d676574');
INSERT INTO spinne_index.dictionary VALUES (6, '\x3d677565737473');
INSERT INTO spinne_index.dictionary VALUES (5, '\x3d686f757365');
INSERT INTO spinne_index.dictionary VALUES (3, '\x3d6c6573');
INSERT INTO spinne_index.dictionary VALUES (4, '\x3d6c696674');
INSERT INTO spinne_index.dictionary VALUES (4, '\x3d6e657874');
INSERT INTO spinne_index.dictionary VALUES (3, '\x3d6f6e74');
INSERT INTO spinne_index.dictionary VALUES (4, '\x3d7061726b');
INSERT INTO spinne_index.dictionary VALUES (6, '\x3d7265736561753d72c3a973656175');
INSERT INTO spinne_index.dictionary VALUES (4, '\x3d776966693d77692d6669');
INSERT INTO spinne_index.dictionary VALUES (4, '\x3d79617264');
INSERT INTO spinne_index.documents OVERRIDING SYSTEM VALUE VALUES (3, '\xfd92fd92f621ae516e948fe8a0b965d00ae9bc09', '\x486c4430e65e835c9dc92eca613bf81f44d4bcd7', '\x66697874757265', '\x656e', 1152921504606846976, NULL, 1709294400000000, 7, 29, '\x5b5b7b22616374696f6e223a2264656e79222c227072696e636970616c223a226775657374227d2c7b22616374696f6e223a226772616e74222c227072696e636970616c223a2265766572796f6e65227d5d5d', '{everyone}', '[{"if": ["guest"]}]', false, '\x837dec8e348b0a092e5667e8638464f6000016c7a0d70e5c000000006e2700b0006700ee1dad5af000000000002a00e0003100002c0300b2da000000f2beef00b39c00eb00d500140000004ee400003300ee0000c40e0000');
INSERT INTO spinne_index.documents OVERRIDING SYSTEM VALUE VALUES (2, '\xf5fe72a7f56b1c07fdbb7365997d5fcc55139b85', '\x486c4430e65e835c9dc92eca613bf81f44d4bcd7', '\x66697874757265', '\x6465', 2, NULL, -9223372036854775808, 7, 34, '\x5b5b7b22616374696f6e223a226772616e74222c227072696e636970616c223a225374616666227d5d5d', '{staff}', NULL, false, '\x1f535295a21f174da13f31a294a02c9c000016df4d6f0e730033009200da44bd00c0b4005700370000000053003ee51a3a0000580e1100f1000000254300c3000084139f0000001d00006d0078214a5e00000000000e0000');
INSERT INTO spinne_index.documents OVERRIDING SYSTEM VALUE VALUES (1, '\x58d013f55dacac7334e176c9c4c9da4962c4ff3e', '\x486c4430e65e835c9dc92eca613bf81f44d4bcd7', '\x66697874757265', '\x676f6e65', 1, '2026-12-29 10:42:40.950311+00', -9223372036854775808, 0, 0, NULL, NULL, NULL, false, '\x');
INSERT INTO spinne_index.documents OVERRIDING SYSTEM VALUE VALUES (5, '\x2e71f6b5d869e03b4f22176cc8e17a018e7eedac', '\xdabd7fee1728cca561f3e9ee09f77d706f209b95', '\x6672616d6564', '\x746167', 1, NULL, -9223372036854775808, 6, 11, '\x5b5b7b22616374696f6e223a226772616e74222c227072696e636970616c223a2265766572796f6e65227d5d5d', '{everyone}', NULL, true, '\x8726548c2eb3e2ca84013645110c3b97000000ece75d60530000cf0000000000002300440000000000008b66580000ae00330000e800000000007400006500000000000000960000000000cc0000002000bd006b00590000');
INSERT INTO spinne_index.documents OVERRIDING SYSTEM VALUE VALUES (6, '\x3dc44d2dea8b83f6cca64c4d194df0d444e85da2', '\xdabd7fee1728cca561f3e9ee09f77d706f209b95', '\x6672616d6564', '\x70616765', 1, NULL, -9223372036854775808, 0, 100, '\x5b5b7b22616374696f6e223a226772616e74222c227072696e636970616c223a2265766572796f6e65227d5d5d', '{everyone}', NULL, false, '\xac447128ad1c3624abdc77bb120183d60000180e91189ff294d7cfd13f2e5a0000230045e21308ac345500bb3584b000153900d45100a15dc86f741c5f65cee500ec00181b9683374d4e59d8002e93000082bf6b7759006c');
INSERT INTO spinne_index.documents OVERRIDING SYSTEM VALUE VALUES (7, '\x6ff0d2007f49debf1a1687aae962484343a61347', '\x3663d572b57de2e87aa85bf77ca8b9341d63b369', '\x73656374696f6e73', '\x6672', 1, NULL, -9223372036854775808, 0, 42, '\x5b5b7b22616374696f6e223a226772616e74222c227072696e636970616c223a2265766572796f6e65227d5d5d', '{everyone}', NULL, false, '\x449a81d703382b48592f49ecf1a675e90000001502159b6000007a00000000270000004fb61400006b72000063310000c3f70085009503009f00cd690000ca0014c943000a1600a70079d300352d3300000000000000c700');
INSERT INTO spinne_index.field_values VALUES (2, '\x132cc7e044caa5c2d7dbc4346c0ff86dcd1cac95', '\x23e972e2af1c5b6d88f9dea4970d5b0cdbb99e61', '\x6465');
INSERT INTO spinne_index.field_values VALUES (2, '\xe880405d63bc3ebb367b3d944bdfc687e6468f98', '\x06d0854eac66e60557366751c77500cea37ecc89', '\x66697874757265');
INSERT INTO spinne_index.field_values VALUES (3, '\xe23b24498572eda64425fce5adabedc4accb018d', '\x65ea547e28c79c4068c42d92e616f3dd6c4f94da', '\x6d61696c746f3a6a6f406578616d706c652e636f6d');
INSERT INTO spinne_index.field_values VALUES (3, '\x132cc7e044caa5c2d7dbc4346c0ff86dcd1cac95', '\x717e93acf5da782c660e9b6b033fb3eb231d9ba4', '\x656e');
INSERT INTO spinne_index.field_values VALUES (3, '\x7b59c83b40d2ebab7a9329fb8898a191d29b5c97', '\x0a0583ef6685fdfe65933d9da7724783e5dd8f32', '\x746578742f68746d6c');
INSERT INTO spinne_index.field_values VALUES (3, '\xe880405d63bc3ebb367b3d944bdfc687e6468f98', '\x06d0854eac66e60557366751c77500cea37ecc89', '\x66697874757265');
INSERT INTO spinne_index.field_values VALUES (3, '\xa6823310b138127f277b9f60750e1957cdc9b8f1', '\x06c1711d2383ed6fe0745a511b825cbbeee04f0e', '\x53616c6573');
INSERT INTO spinne_index.field_values VALUES (5, '\xe880405d63bc3ebb367b3d944bdfc687e6468f98', '\x0e0232c3b005686a64342640355f9ec38b0d9147', '\x6672616d6564');
INSERT INTO spinne_index.field_values VALUES (6, '\xe880405d63bc3ebb367b3d944bdfc687e6468f98', '\x0e0232c3b005686a64342640355f9ec38b0d9147', '\x6672616d6564');
INSERT INTO spinne_index.field_values VALUES (7, '\x132cc7e044caa5c2d7dbc4346c0ff86dcd1cac95', '\x8be1e662c9b2072fcc3793541246fa45237bea17', '\x6672');
INSERT INTO spinne_index.field_values VALUES (7, '\xe880405d63bc3ebb367b3d944bdfc687e6468f98', '\x3376e63d46937053c27b184137c297999da4ce51', '\x73656374696f6e73');
INSERT INTO spinne_index.languages VALUES (7);
INSERT INTO spinne_index.languages VALUES (133);
INSERT INTO spinne_index.passages VALUES (2, 1, '''<dgartnasbualru'':7 ''<dllum'':6 ''@38355c216572c6f0'':3B ''dfur'':8 ''dhaus'':1A ''dhauser'':1A ''dmull'':6 ''dmullers'':6 ''durlaubsantrag'':7 ''e京'':10 ''e東'':9');
INSERT INTO spinne_index.passages VALUES (2, 65, '''=fur=für'' ''=hauser=häuser'' ''=mullers=müllers'' ''=urlaubsantrag''');
INSERT INTO spinne_index.passages VALUES (3, 1, '''@1ae0ededb2c61754'':10B ''_'':7B,9B ''ecom'':6B ''econfigur'':14 ''econfiguring'':14 ''eexampl'':5B ''eexample'':5B ''ejo'':4B ''emailto'':3B ''emenu'':13 ''erun'':1A ''erunning'':1A ''esale'':8B ''esales'':8B ''eserver'':16 ''eservers'':16 ''ethe'':15 ''~eexamplecom'':6B');
INSERT INTO spinne_index.passages VALUES (3, 65, '''=com'' ''=configuring'' ''=example'' ''=mailto'' ''=menu'' ''=running'' ''=sales'' ''=servers'' ''=the''');
INSERT INTO spinne_index.passages VALUES (5, 1, '''@e3b0c44298fc1c14'':3B ''eguest'':1A,6 ''eguests'':1A,6 ''epark'':7 ''mgust'':1A,6 ''mgusts'':1A,6 ''mpark'':7');
INSERT INTO spinne_index.passages VALUES (5, 65, '''=guests'' ''=park''');
INSERT INTO spinne_index.passages VALUES (6, 1, '''@3641c5f2274c5471'':2B ''^eimprint'':5 ''ea'':16 ''eand'':14 ''eat'':21 ''ebadg'':17 ''ebadge'':17 ''ebehind'':11 ''eday'':20 ''edesk'':23 ''efor'':18 ''eget'':15 ''eguest'':6 ''eguests'':6 ''ehous'':13 ''ehouse'':13 ''ein'':8 ''elift'':27 ''enext'':24 ''epark'':7 ''ethe'':9,12,19,22,26 ''eto'':25 ''eyard'':10');
INSERT INTO spinne_index.passages VALUES (6, 65, '''=and'' ''=badge'' ''=behind'' ''=day'' ''=desk'' ''=for'' ''=get'' ''=guests'' ''=house'' ''=lift'' ''=next'' ''=park'' ''=the'' ''=yard''');
INSERT INTO spinne_index.passages VALUES (7, 1, '''@e3b0c44298fc1c14'':2B ''_'':5C,7C ''faccueil'':4C,9 ''felev'':12 ''feleves'':12 ''ffi'':16 ''fle'':11,14 ''fles'':11 ''font'':13 ''freseau'':6C,10 ''fwi'':15 ''~fwif'':16');
INSERT INTO spinne_index.passages VALUES (7, 65, '''=accueil'' ''=eleves=élèves'' ''=les'' ''=ont'' ''=reseau=réseau'' ''=wifi=wi-fi''');
INSERT INTO spinne_index.spinne_format VALUES ('search index', 2);
SELECT pg_catalog.setval('spinne_index.documents_id_seq', 7, true);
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
