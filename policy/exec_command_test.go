package policy

import (
	"slices"
	"testing"

	"github.com/mattn/go-shellwords"
)

func TestWindowsPathsKeepTheirBackslashes(t *testing.T) {
	got, err := shellwords.Parse(keepBackslashes(`C:\new\py.exe "D:\Jo's bids\" 'E:\t "x"\'`))
	if want := []string{`C:\new\py.exe`, `D:\Jo's bids\`, `E:\t "x"\`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
