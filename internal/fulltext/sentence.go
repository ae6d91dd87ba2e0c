package fulltext

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// divide makes the items of a chunk for the best match. The parts of a dotted name
// may stand apart in a document, and text without spaces may be a whole sentence.
func (p *parser) divide(words []word) (items []Item) {
	for len(words) > 0 {
		n := 1
		for n < len(words) && belongTogether(words[n-1], words[n]) {
			n++
		}
		item := Item{words: words[:n]}
		switch {
		case words[0].syllable:
			items = append(items, pairs(item.words)...)
		case p.apart[item.folded()]:
			for i := range n {
				items = append(items, Item{words: words[i : i+1]})
			}
		default:
			items = append(items, item)
		}
		words = words[n:]
	}
	return items
}

func belongTogether(a, b word) bool {
	if a.syllable || b.syllable {
		return a.syllable && b.syllable && a.End >= b.Start
	}
	first, _ := utf8.DecodeRuneInString(b.folded)
	abbreviation := len(a.folded) == 1 && len(b.folded) == 1
	return a.link != dot || unicode.IsDigit(first) || abbreviation
}

// qualifier reports whether the item only says where the next is, as a in a.b does.
func (item *Item) qualifier() bool { return !item.hint && item.words[len(item.words)-1].link == dot }

// pairs makes an item of each two neighbours in a run of characters, since it is
// not known where its words end. A character between particles is one too.
func pairs(run []word) (items []Item) {
	if len(run) <= 2 {
		return []Item{{words: run, filler: !slices.ContainsFunc(run, func(w word) bool { return !isParticle(w.folded) })}}
	}
	particle := func(i int) bool { return i < 0 || i >= len(run) || isParticle(run[i].folded) }
	for i := range run {
		if !particle(i) && particle(i-1) && particle(i+1) {
			items = append(items, Item{words: run[i : i+1]})
		}
		if i+1 < len(run) {
			items = append(items, Item{words: run[i : i+2], filler: particle(i) || particle(i+1)})
		}
	}
	return items
}

// stopLanguages returns those in which the item is a stop word.
func (item *Item) stopLanguages() Languages {
	if !item.loose() {
		return 0
	}
	all := ^Languages(0)
	for _, w := range item.words {
		all &= stopLanguages(w.folded)
	}
	return all
}

// stop reports whether an item says nothing of a subject: in English, in the language
// of its sentence or, outside a sentence, in any.
func (item *Item) stop() bool {
	in := item.stopLanguages()
	if item.sentence != 0 {
		in &= item.sentence | English
	}
	return item.filler || in != 0
}

// language returns the one of which the query has the most stop words, if it has
// two. One may be chance: the German "war" is English too.
func (q *Query) language() Languages {
	var votes [languageCount]int
	for n := range q.Items {
		for l := range q.Items[n].stopLanguages().all() {
			votes[l]++
		}
	}
	most := slices.Max(votes[:])
	if most < 2 {
		return 0
	}
	return 1 << slices.Index(votes[:], most)
}

// excuseFillers takes the stop words of a sentence out of the requirements, if
// others are left. Else a long page that happens to have "how", "do" and "I" would
// come before the answer.
func (q *Query) excuseFillers() {
	language := q.language()
	isFiller := func(choice []int) bool {
		item := &q.Items[choice[0]]
		return len(choice) == 1 && (item.filler || item.stopLanguages()&language != 0)
	}
	telling := slices.DeleteFunc(slices.Clone(q.Required), isFiller)
	if len(telling) > 0 {
		q.Required = telling
	}
	// They are the dearest to look up, and tell something only beside few others, as
	// in "is not null".
	const fewOthers = 2
	optional := q.Optional()
	for n := range q.Items {
		item := &q.Items[n]
		item.sentence = language
		item.filler = slices.Contains(optional, n)
		item.idle = item.stopWord() && len(q.Required) > fewOthers
	}
}

// stopWord reports whether the item is a filler that is known to be common.
func (item *Item) stopWord() bool { return item.filler && !item.words[0].syllable }

// fillers returns the items that were excused.
func (q *Query) fillers() []Item {
	return slices.DeleteFunc(slices.Clone(q.Items), func(item Item) bool { return !item.filler })
}

// stopLanguages returns the languages in which a folded word says nothing of a
// subject. The lists also serve [guess], so they are a part of the stored format.
func stopLanguages(word string) Languages { return stopWords()[word] }

var stopWords = sync.OnceValue(func() map[string]Languages {
	languages := map[string]Languages{}
	for l, words := range [languageCount]string{
		en: `a about after again all also am an and any are aren as at be because been before being both but by can
			cannot could did didn do does doesn don each for from had has have he her here him his how i if in into
			is isn it its just ll m many me might much must my no not of on or other our please shall she should so
			some such t than that the their them then there these they this those to too us ve very was we were what
			when where which while who whom whose why will with would you your`,
		de: `aber als am an auch auf aus bei beim bin bis da darf das dass dem den der des die diese diesem diesen
			dieser dieses du durch ein eine einem einen einer eines er es für gibt habe haben hat hatte ich ihr ihre
			im in ist kann können man mein meine meinem meinen meiner mich mir mit muss nach nicht noch oder sein
			seine sich sie sind so soll über um und uns viel viele vom von vor wann war waren warum was welche
			welchem welchen welcher welches wem wen wenn wer werden wie wieso wir wird wo woher wohin wurde wurden zu
			zum zur`,
		ar: `أن أنا أو أي أين إلى التي الذي ذلك على عن في كان كانت كم كيف لا لماذا ما ماذا متى مع من هذا هذه هل هو هي
			و يمكن يمكنني`,
		da: `af at blev de den der det du eller en er et for fra har hvad hvem hvilke hvilken hvor hvordan hvorfor
			hvornår i ikke jeg kan med min mit og om på skal som til var vi`,
		es: `a al como con cual cuales cuando cuanta cuantas cuanto cuantos de del donde el en era es esta este fue
			fueron ha hay la las le lo los me mi mis no o para pero por puede puedo que quien quienes se si son su
			sus un una y yo`,
		fi: `ei että he hän ja joka jos kanssa kuin kuinka kuka kun me miksi mikä milloin minun minä missä miten mitä
			mutta ne oli on ovat se tai tämä voi voin`,
		fr: `à au aux avec ce ces cette combien comment d dans de des du elle en est et faire il ils j je l la le les
			ma mes mon ne nous on ou par pas peut pour pourquoi puis qu quand que quel quelle quelles quels qui quoi
			sa se ses son sont sur un une vous`,
		ga: `a ach ag agus an ar atá bhfuil bhí cad cathain conas cá cé de do go i is le mar mo mé na ní nó sa seo sin
			sé sí tá`,
		hu: `a az azt de egy ez ezt hogy hogyan hol is ki kell lehet meg melyik mennyi mi mikor mit miért nem vagy van
			volt én és`,
		it: `a al alla che chi ci come con cosa da dal dei del della delle di dove e gli ha i il in l la le lo ma mi
			mia mio nel nella non o per perché posso quale quali quando quanti quanto si sono su un una uno`,
		nl: `aan als bij dat de die dit een en er heb heeft het hoe hoeveel ik in is je kan met mijn moet naar niet of
			om op te van voor waar waarom wanneer was wat welke wie worden wordt zijn`,
		no: `at av ble de den det du eller en er et for fra har hva hvem hvilke hvilken hvor hvordan hvorfor i ikke
			jeg kan med min mitt når og om på skal som til var vi å`,
		pt: `a ao as com como da das de do dos e em eu foi mas meu minha na nas no nos não o onde os ou para por
			porque posso quais qual quando quanto quantos que quem se seu sua são um uma`,
		ro: `a al care ce cine cu cum când cât de din este eu fost la mea meu nu o pe pentru pot sau se sunt să un
			unde în și`,
		ru: `а бы был была были было в во вы где да для до его ее если за зачем и из или их к как какая какие каких
			какое какой каком когда кто куда ли мне могу можно мой моя мы на не но о об он она они от по почему при с
			сколько со то у чем что это я`,
		sv: `att av de den det du eller en ett från för har hur i inte jag kan med min mitt när och om på ska som till
			vad var varför vem vi vilka vilken är`,
		ta: `அது அந்த அல்லது இது இந்த எங்கே எது எப்படி எப்போது என் என்ன என்று ஏன் ஒரு நான் மற்றும் யார்`,
		tr: `ama ben benim bir bu da daha de en gibi hangi hangisi için ile kadar kaç ki kim kimdir mi mu nasıl ne
			neden nedir nelerdir nerede neydi nin nun o olan olarak ve veya şu`,
	} {
		for word := range strings.FieldsSeq(words) {
			languages[fold(word)] |= 1 << l
		}
	}
	return languages
})

// isParticle reports whether a character of a script without spaces is mostly
// grammar: Japanese hiragana, and the Chinese particles, pronouns and question words.
func isParticle(syllable string) bool {
	r, _ := utf8.DecodeRuneInString(syllable)
	return unicode.Is(unicode.Hiragana, r) || strings.ContainsRune("的了吗嗎呢吧是在和与與或我你他她它们們这這那哪里裡谁誰什么麼怎如何私", r)
}
