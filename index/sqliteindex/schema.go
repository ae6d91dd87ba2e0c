package sqliteindex

const formatVersion1 = `
-- Narrow, since a search may look up every match here. The id changes with
-- the content.
CREATE TABLE documents (
	id      INTEGER PRIMARY KEY,
	acl     INTEGER NOT NULL,
	label   INTEGER NOT NULL, -- the ACL that it had when its terms were written
	date    INTEGER NOT NULL,
	bytes   INTEGER NOT NULL, -- of the text
	version INTEGER NOT NULL,
	source  TEXT NOT NULL,
	key     TEXT NOT NULL
) STRICT;
CREATE INDEX documents_by_name ON documents (source, key, version);
CREATE INDEX documents_relabelled ON documents (label, acl) WHERE label != acl;

CREATE TABLE contents (
	id   INTEGER PRIMARY KEY,
	head TEXT NOT NULL, -- JSON: what a hit needs
	text TEXT NOT NULL,
	tail TEXT NOT NULL  -- JSON: what only a whole document needs
) STRICT;

CREATE TABLE field_values (
	document INTEGER NOT NULL,
	field    TEXT NOT NULL,
	value    TEXT NOT NULL,
	PRIMARY KEY (document, field, value)
) STRICT, WITHOUT ROWID;

-- The rowid is the document's id. Labels are terms for its ACL, its source and
-- its field values, so that MATCH does the filtering.
CREATE VIRTUAL TABLE terms USING fts5 (
	title, fields, body, labels, content = '', contentless_delete = 1, tokenize = spinne
);
INSERT INTO terms (terms, rank) VALUES ('hashsize', 16777216);

-- No id is used twice, since a label can outlive its ACL.
CREATE TABLE acls (
	id    INTEGER PRIMARY KEY AUTOINCREMENT,
	hash  BLOB NOT NULL UNIQUE,
	uses  INTEGER NOT NULL,
	lists TEXT NOT NULL -- JSON
) STRICT;

-- Every reader whom an ACL admits holds one of its principals here.
CREATE TABLE acl_principals (
	principal  TEXT NOT NULL,
	acl        INTEGER NOT NULL,
	sufficient INTEGER NOT NULL, -- 1 if all who hold it are admitted
	PRIMARY KEY (principal, acl)
) STRICT, WITHOUT ROWID;
CREATE INDEX acl_principals_by_acl ON acl_principals (acl);

CREATE TABLE tombstones (
	source  TEXT NOT NULL,
	key     TEXT NOT NULL,
	version INTEGER NOT NULL,
	deleted INTEGER NOT NULL, -- Unix time
	PRIMARY KEY (source, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX tombstones_by_age ON tombstones (deleted);

CREATE TABLE totals (
	serial    INTEGER NOT NULL,
	documents INTEGER NOT NULL,
	bytes     INTEGER NOT NULL
) STRICT;
INSERT INTO totals VALUES (0, 0, 0);
`

// formatVersion2 has other terms, which [Index.reindex] makes from the contents.
const formatVersion2 = `
ALTER TABLE contents ADD COLUMN sections BLOB NOT NULL DEFAULT x'';
ALTER TABLE documents ADD COLUMN fingerprint BLOB NOT NULL DEFAULT x'';
ALTER TABLE totals ADD COLUMN languages INTEGER NOT NULL DEFAULT 0; -- of all documents there ever were

DROP TABLE terms;
CREATE VIRTUAL TABLE terms USING fts5 (
	title, fields, headings, body, entries, labels, content = '', contentless_delete = 1, tokenize = spinne
);
INSERT INTO terms (terms, rank) VALUES ('hashsize', 16777216);
UPDATE documents SET label = acl WHERE label != acl;

-- The words of all documents there ever were. The terms say which of them a reader has.
CREATE TABLE dictionary (
	length INTEGER NOT NULL,
	entry  TEXT NOT NULL,
	PRIMARY KEY (length, entry)
) STRICT, WITHOUT ROWID;
`
