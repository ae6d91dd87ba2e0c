package testenv

import "strings"

// A Topic is one page of a company's handbook, and what readers type to find it.
type Topic struct {
	Category, Slug, Title, Text string
	Keyword, Question, Typo     string
}

// Handbook returns the twenty pages that the real site software is filled with.
func Handbook() []Topic {
	var topics []Topic
	for block := range strings.SplitSeq(strings.TrimSpace(handbook), "\n\n") {
		lines := strings.Split(block, "\n")
		name, queries := strings.Split(lines[0], " | "), strings.Split(lines[2], " | ")
		topics = append(topics, Topic{name[0], name[1], name[2], lines[1], queries[0], queries[1], queries[2]})
	}
	return topics
}

const handbook = `
IT | password_reset | Password reset
If you have forgotten your password, open the account portal and choose a new one of twelve characters or more. After five wrong tries the account is locked for an hour.
password | how do I reset my password | pasword

IT | vpn_setup | VPN setup
Install the VPN client before you connect from outside the building. It asks for a code from your phone, and drops the tunnel after ten idle hours.
vpn | how do I connect from outside | tunel

IT | wireless | Wireless network
Staff join the Wi-Fi with their usual account. Guests get a voucher at the reception, which is good for one day and three devices.
wireless | how do guests get wifi | wirless

IT | printing | Printing
Hold your badge to any printer to release your jobs. Paper and toner are in the cupboard on the second floor. Colour is switched off unless you choose it.
toner | where is paper for the printer | prnting

IT | laptops | Laptops
Everyone gets a laptop on the first day, which is replaced after four years. Report a stolen or broken one to the help desk at once, so that it can be wiped.
laptop | my laptop was stolen | lapptop

People | holidays | Holidays
You have thirty days of vacation a year. Ask your manager two weeks ahead. Up to five unused days carry over until the end of March.
vacation | how many days of vacation do I have | vacaton

People | sick_leave | Sick leave
Tell your team by nine if you are ill. From the third day we need a note from a doctor. The same holds when you look after a sick child.
sick | when do I need a note from the doctor | docter

People | parental_leave | Parental leave
Mothers and fathers can stay at home for up to fourteen months after a birth or an adoption. Tell us seven weeks before it begins.
parental | how long can fathers stay at home | parentel

People | training | Training
Each of us has a yearly budget for courses, books and conferences. Languages count too. Hand in the certificate afterwards.
training | is there a budget for conferences | trainng

People | privacy | Privacy of personnel files
Your personnel file is seen by two people only. You may read it at any time, and have mistakes in it corrected. It is destroyed ten years after you leave.
privacy | who can see my personnel file | personel

Finance | payroll | Payroll
Salaries are paid on the last working day of each month. Your payslip is in the portal two days earlier. A new bank account must be entered by the tenth.
payslip | when are salaries paid | payrol

Finance | expenses | Expenses
Photograph each receipt and claim it within sixty days. We reimburse meals with customers, but no fines and no alcohol.
expenses | how do I claim a receipt | expences

Finance | travel | Business travel
Take the train for journeys of under five hours. Book flights and hotels through the agency, which bills us directly.
hotels | how do I book a flight | hotles

Finance | purchasing | Purchasing
An order above five hundred euros needs two quotes and a signature. Suppliers send their invoices to the accounts team, with the order number.
invoices | where do suppliers send invoices | purchasng

Finance | pension | Pension plan
We add half again to what you save for retirement, up to four percent of your income. You can join after the probation.
pension | how do I save for retirement | pensoin

Office | parking | Parking
The garage has forty spaces for cars, six of them with chargers. Get a permit from the caretaker. Bicycles go in the shed in the yard.
parking | where can I leave my bicycle | parkng

Office | canteen | Canteen
Lunch is served from half past eleven until two, always with a vegetarian dish. Coffee and fruit are free.
canteen | when is lunch served | cantean

Office | fire_safety | Fire safety
When the alarm sounds, take the stairs and gather under the oak across the street. Extinguishers hang beside every lift.
extinguishers | what do I do when the alarm sounds | extinguisers

Office | meeting_rooms | Meeting rooms
Reserve a room in the calendar. The large one seats twenty and has a projector. A reservation lapses if nobody comes within ten minutes.
projector | how do I reserve a room | projecter

Office | keys | Keys and doors
The main entrance is open from seven to seven. At other times you need a transponder, which costs a deposit of twenty euros.
transponder | when is the entrance open | transpoder
`

func categories() []string { return []string{"IT", "People", "Finance", "Office"} }
