package compiler

import (
	"encoding/binary"
	"math/bits"
	"reflect"

	"rulec/grammar"
)

// std's directory holds its syntax trees packed, since unpacking is many times faster than parsing.
// The packing goes by reflection, so it follows the grammar. encoding/gob would do the same, but
// takes longer to prepare for a type than a small policy takes to compile.
//
// Numbers are varints. A struct is a bit for each field that is not zero, and then those fields.
// A position is its distance from the one before, and leaves out the file.

type packer struct {
	data []byte
	last grammar.Position
}

func packed(value any) string {
	var p packer
	p.value(reflect.ValueOf(value))
	return string(p.data)
}

func (p *packer) number(n int) { p.data = binary.AppendVarint(p.data, int64(n)) }

func (p *packer) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		p.value(v.Elem())
	case reflect.String:
		p.number(v.Len())
		p.data = append(p.data, v.String()...)
	case reflect.Slice:
		p.number(v.Len())
		for i := range v.Len() {
			p.value(v.Index(i))
		}
	case reflect.Struct:
		p.fields(v)
	case reflect.Bool: // its field's bit says it
	case reflect.Int:
		p.number(int(v.Int()))
	default:
		p.number(int(v.Uint()))
	}
}

func (p *packer) fields(v reflect.Value) {
	if v.Type() == reflect.TypeFor[grammar.Position]() {
		p.position(v.Interface().(grammar.Position))
		return
	}
	var present []reflect.Value
	mask := 0
	for i := range v.NumField() {
		if !v.Field(i).IsZero() {
			present, mask = append(present, v.Field(i)), mask|1<<i
		}
	}
	p.number(mask)
	for _, field := range present {
		p.value(field)
	}
}

// position gives the line and the column only where they do not follow from the offset. The lowest bit says so.
func (p *packer) position(pos grammar.Position) {
	distance := pos.Offset - p.last.Offset
	if pos.Line == p.last.Line && pos.Column == p.last.Column+distance {
		p.number(distance << 1)
	} else {
		p.number(distance<<1 | 1)
		p.number(pos.Line - p.last.Line)
		p.number(pos.Column)
	}
	p.last = pos
}

// layoutOf names the fields that values of these types hold, at any depth. What was packed with another layout cannot be unpacked.
func layoutOf(todo ...reflect.Type) (fields []string) {
	seen := map[reflect.Type]bool{}
	for ; len(todo) > 0; todo = todo[1:] {
		switch t := todo[0]; {
		case seen[t]:
		case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice:
			todo = append(todo, t.Elem())
		case t.Kind() == reflect.Struct:
			seen[t] = true
			for i := range t.NumField() {
				field := t.Field(i)
				fields, todo = append(fields, field.Name, field.Type.String()), append(todo, field.Type)
			}
		}
	}
	return fields
}

type unpacker struct {
	data string
	last grammar.Position
}

// unpacked returns the value that was packed, with its positions in this file. Its strings are parts of data.
func unpacked[T any](data, file string) (value T) {
	u := unpacker{data, grammar.Position{Filename: file}}
	u.value(reflect.ValueOf(&value).Elem())
	return value
}

func (u *unpacker) number() int {
	n, size := binary.Varint([]byte(u.data[:min(len(u.data), binary.MaxVarintLen64)]))
	u.data = u.data[size:]
	return int(n)
}

func (u *unpacker) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		u.value(v.Elem())
	case reflect.String:
		n := u.number()
		v.SetString(u.data[:n])
		u.data = u.data[n:]
	case reflect.Slice:
		n := u.number()
		v.Grow(n)
		v.SetLen(n)
		v.SetCap(n) // the trees are shared, so an append must not write into them
		for i := range n {
			u.value(v.Index(i))
		}
	case reflect.Struct:
		u.fields(v)
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int:
		v.SetInt(int64(u.number()))
	default:
		v.SetUint(uint64(u.number()))
	}
}

func (u *unpacker) fields(v reflect.Value) {
	if v.Type() == reflect.TypeFor[grammar.Position]() {
		*v.Addr().Interface().(*grammar.Position) = u.position()
		return
	}
	for mask := uint(u.number()); mask != 0; mask &= mask - 1 {
		u.value(v.Field(bits.TrailingZeros(mask)))
	}
}

func (u *unpacker) position() grammar.Position {
	n := u.number()
	u.last.Offset += n >> 1
	u.last.Column += n >> 1
	if n&1 != 0 {
		u.last.Line += u.number()
		u.last.Column = u.number()
	}
	return u.last
}
