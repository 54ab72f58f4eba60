package bytecode

import "unsafe"

// FloorSetting holds further compiled policies, each a whole file, whose denies hold as well.
const FloorSetting = "layers.floor"

// Floors opens the policies in FloorSetting. Each checks its own blocks as they are read, which
// Setting would do for all of them at once.
func (f *File) Floors() []*File {
	ref, ok := f.lookUp(f.section(rootSettings), FloorSetting)
	if !ok {
		return nil
	}
	list := f.list(ref)
	floors := make([]*File, list.len())
	for i := range floors {
		start, size := int(list.ref(i))+4, int(f.word(list.ref(i)))
		if start+size > len(f.body) {
			panic(ErrDamaged)
		}
		floor, err := Open(unsafe.Slice(unsafe.StringData(f.body[start:]), size))
		if err != nil {
			panic(ErrDamaged)
		}
		floors[i] = floor
	}
	return floors
}
