// Package fulltext is what all back ends must do alike to search text. An
// [Analyzer] makes the terms of documents, and [Search] answers a query from a
// [Corpus], which only looks terms up.
//
// A word is a run of letters and digits, folded to lower case without diacritics.
// A term is one of these:
//
//	erun         a word or its stem, behind a letter for its language
//	~egate       the same for a part of openGardenGate, or for Wi-Fi as one word
//	<dgartna     a long stem backwards, so that a compound is found by its end
//	=wifi=wi-fi  an entry of the dictionary, from which corrections come
//	^erun        one of the first three kinds, for a word of the template
//	@9f86d081…   a digest of the URL, by which a canonical is found
//
// Stored indexes hold terms: a change to how they are made needs a new format version.
package fulltext
