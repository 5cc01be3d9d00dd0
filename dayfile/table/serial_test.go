package table

import "testing"

func TestOnlyNumbersInDateStylesAreSpeltOut(t *testing.T) {
	for sheet, want := range map[string]string{
		`<c r="A1" s="2"><v>0.3125</v></c><c><v>0.5</v></c>`: `<c r="A1" s="2"><v>07:30:00</v></c><c><v>0.5</v></c>`,
		`<x:c t='n' s = '2'><x:f>B1</x:f><x:v> 1 </x:v> `:    `<x:c t='n' s = '2'><x:f>B1</x:f><x:v>24:00:00</x:v> `,
		`<c s="2" t="s"><v>1</v></c>`:                        "",
		`<c s="2"/><c s="12"><v>1</v></c>`:                   "",
		`<row s="2"><c><v>1</v></c><c s="2"><v/></c>`:        "",
	} {
		if want == "" {
			want = sheet
		}
		if got := string(spellSheet([]byte(sheet), map[string]mark{"2": clockMark}, false)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
