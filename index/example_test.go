package index_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

func Example() {
	ctx := context.Background()
	idx := index.NewMemory()
	err := idx.Upsert(ctx, []*index.Document{
		{Source: "intranet", Key: "/forms", Language: "de", Text: "Der Urlaubsantrag", ACL: acl.Public()},
		{Source: "intranet", Key: "/rules", Language: "de", Text: "30 Tage Urlaub", ACL: acl.GrantTo("staff")},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, principal := range []acl.Principal{"guest", "staff"} {
		result, err := idx.Search(ctx, index.Query{Text: "urlaub", Principals: []acl.Principal{principal}})
		if err != nil {
			log.Fatal(err)
		}
		for _, hit := range result.Hits {
			fmt.Println(principal, hit.Key, hit.Snippet.Text)
		}
	}
	// Output:
	// guest /forms Der Urlaubsantrag
	// staff /rules 30 Tage Urlaub
	// staff /forms Der Urlaubsantrag
}

func ExampleQuery() {
	ctx, idx := context.Background(), index.NewMemory()
	err := idx.Upsert(ctx, []*index.Document{{
		Source: "intranet", Key: "/rules", Language: "de", Text: "30 Tage Urlaub", ACL: acl.GrantTo("staff"),
		Fields: field.List{field.New("department", "HR"), field.New("author", "Works council")},
	}})
	if err != nil {
		log.Fatal(err)
	}
	res, err := idx.Search(ctx, index.Query{
		Text:       `urlaub -entwurf`,
		Match:      index.MatchBest,
		Principals: []acl.Principal{"jo@example.com", "staff"},
		Filters:    []index.Filter{{Field: "department", Values: []string{"HR", "Legal"}}},
		Facets:     []string{"author"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Total, res.Facets)
	// Output: 1 [{author [{Works council 1}]}]
}

func ExampleMatch() {
	ctx, idx := context.Background(), index.NewMemory()
	err := idx.Upsert(ctx, []*index.Document{{
		Source: "intranet", Key: "/it", Language: "en", ACL: acl.Public(),
		Text:     "Passwords\nReset your password in the portal.",
		Sections: []index.Section{{Start: 0, HeadingEnd: 9, Level: 2, Fragment: "passwords"}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	res, err := idx.Search(ctx, index.Query{Text: "how do I reset my pasword", Match: index.MatchBest})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Corrected)
	fmt.Println(res.Hits[0].Key+"#"+res.Hits[0].Fragment, res.Hits[0].Headings)
	// Output:
	// how do I reset my password
	// /it#passwords [Passwords]
}

func ExampleFunc() {
	idx := index.Func(func(_ context.Context, changes []index.Change) error {
		for _, change := range changes {
			if change.Document == nil {
				fmt.Println("delete", change.Ref.Key)
			} else {
				fmt.Println("write", change.Ref.Key, change.Document.Title)
			}
		}
		return nil
	})
	ctx := context.Background()
	if err := idx.Upsert(ctx, []*index.Document{{Source: "intranet", Key: "/new", Title: "News"}}); err != nil {
		log.Fatal(err)
	}
	if err := idx.Delete(ctx, []index.Ref{{Source: "intranet", Key: "/old"}}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// write /new News
	// delete /old
}
