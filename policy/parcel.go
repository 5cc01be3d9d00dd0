package policy

import (
	"errors"
	"fmt"
	"slices"
)

// A Parcel is a policy as plain data, for another process.
type Parcel struct {
	// Name is that of a built-in policy. Without one, Files has a network's weights
	// file, and then that of its network for auctions if it has one.
	Name  string
	Files [][]byte
}

// Pack returns the parcel of a network or of a policy that [Named] returned. Go
// code and outside programs cannot travel.
func Pack(p Policy) (parcel Parcel, ok bool) {
	if i := slices.IndexFunc(builtIns, func(b builtIn) bool { return b.make() == p }); i >= 0 {
		return Parcel{Name: builtIns[i].name}, true
	}
	for q, _ := p.(*Q); q != nil && len(parcel.Files) < 2; q = q.AtAuction {
		file, err := q.MarshalBinary()
		if err != nil {
			return Parcel{}, false
		}
		parcel.Files = append(parcel.Files, file)
	}
	return parcel, parcel.Files != nil
}

// Unpack returns the policy in a parcel. It opens no file and starts no program.
func (p *Parcel) Unpack() (Policy, error) {
	if p.Name != "" {
		if !slices.Contains(Names(), p.Name) {
			return nil, fmt.Errorf("there is no built-in policy %.64q", p.Name)
		}
		return Named(p.Name)
	}
	if len(p.Files) == 0 {
		return nil, errors.New("the parcel holds no policy")
	}
	q, err := Decode(p.Files[0])
	if err == nil && len(p.Files) > 1 {
		q.AtAuction, err = Decode(p.Files[1])
	}
	return q, err
}
