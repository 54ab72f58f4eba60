package powershell

import (
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
	"rulec/runtime/powershell/syntax"
)

// startInfo is the property of a process in which PowerShell 5.1 shows all of its own environment.
const startInfo = "startinfo"

func (w *walker) member(node *syntax.Member) value {
	name := strings.ToLower(node.Name)
	if of, isType := node.Target.(*syntax.Type); isType && of.Operand == nil && node.Static {
		return w.static(of.Name, name, node)
	}
	target := w.evaluate(node.Target)
	switch {
	case node.Static:
		return w.opaque("a static member of a type that is not named", w.list(node.Arguments).with(target.from...).from...)
	case name == startInfo:
		return w.opaque("a process's StartInfo, which may show the environment", target.from...)
	case !node.Called:
		return property(target, name)
	case name == "where" || name == "foreach":
		if len(node.Arguments) == 1 && isBlock(node.Arguments[0]) {
			var out value
			w.repeat(func() { out = out.or(w.deferred(node.Arguments[0], target)) })
			return target.or(out).some()
		}
	}
	arguments := w.list(node.Arguments)
	if among(name, "add addrange append appendline") && w.isOwnCollection(node.Target) {
		w.mutate(arguments)
		return target.or(arguments).forget()
	}
	return w.method(target.with(arguments.from...), name)
}

// method covers the methods that only compute, on whatever object.
func (w *walker) method(target value, name string) value {
	const computing = "trim trimstart trimend split substring tolower toupper tolowerinvariant toupperinvariant padleft padright " +
		"startswith endswith contains containskey indexof indexofany lastindexof equals compareto tochararray normalize " +
		"adddays addhours addminutes addseconds addmonths addyears touniversaltime tolocaltime toshortdatestring " +
		"ismatch match matches getstring getbytes gettype tostring"
	switch {
	case among(name, computing):
		return data(target.from...)
	case name == "getenumerator" || name == "toarray":
		return target.forget()
	case name == "replace" && target.isData(): // a file's Replace overwrites another file
		return data(target.from...)
	}
	return w.opaque("a call of the method "+name, target.from...)
}

// isPlainProperty reports whether a property holds text or a number, and no common object has a method of its name.
func isPlainProperty(name string) bool {
	return among(name, "fullname name basename extension directoryname length count path providerpath filename line lines linenumber "+
		"value source version hash id processname message content lastwritetime creationtime mode psiscontainer statuscode sum groups")
}

func property(target value, name string) value {
	if name == "count" || name == "length" {
		if slices.ContainsFunc(target.items, func(it item) bool { return it.text == pattern.Any }) {
			return target.forget() // it may be data with a field of that name
		}
		return single(number, pattern.Number, target.from...)
	}
	result := target.mapped(func(it item) []item {
		switch {
		case it.kind == file && among(name, "fullname pspath"), it.kind == location && among(name, "path providerpath"):
			return []item{{text, it.text}}
		case it.kind == file && name == "name":
			return []item{{text, leaf(it.text)}}
		case it.kind == file && name == "directoryname":
			return []item{{text, parent(it.text)}}
		case it.kind == file && name == "basename":
			return []item{{text, pattern.Name}}
		case it.kind != object && isPlainProperty(name):
			return []item{{text, pattern.Any}}
		}
		return []item{{object, pattern.Any}}
	})
	if slices.ContainsFunc(result.items, func(it item) bool { return it.text == pattern.Any }) || result.shape == list {
		return result.some()
	}
	return result
}

// static covers the members of .NET's types.
func (w *walker) static(of, name string, node *syntax.Member) value {
	arguments := make([]value, len(node.Arguments))
	var all value
	for i, argument := range node.Arguments {
		arguments[i] = w.evaluate(argument)
		all = all.with(arguments[i].from...)
	}
	switch {
	case among(of, "math string char int regex text.regularexpressions.regex datetime datetimeoffset timespan guid version uri convert "+
		"bitconverter text.encoding text.utf8encoding stringcomparison stringsplitoptions text.regularexpressions.regexoptions"),
		of == "io.path" && name != "gettempfilename", name == "new" && len(arguments) == 0 && isPlainType(of),
		of == "environment" && among(name, "newline osversion version processorcount is64bitoperatingsystem machinename username"),
		of == "console" && among(name, "outputencoding inputencoding"):
		return data(all.from...)
	case of == "environment" && name == "getenvironmentvariable" && len(arguments) > 0:
		variable := arguments[0].word()
		own := w.variables[w.key(&syntax.Variable{Drive: "env", Name: string(variable.Value)})]
		return data(w.Call.Add(w.NewAction(action.Variable, variable.Value))).with(own.from...)
	case among(of, "io.file io.directory") && len(arguments) > 0:
		if touched, isKnown := w.fileMethod(name, arguments, all.from); isKnown {
			return data(touched...).with(all.from...)
		}
	}
	return w.opaque("a use of ["+of+"]::"+node.Name, all.from...)
}

// fileMethod covers [IO.File] and [IO.Directory]. They start from the process's folder, which Set-Location leaves alone.
func (w *walker) fileMethod(name string, arguments []value, from []*action.Action) (touched []*action.Action, isKnown bool) {
	var kind action.Kind
	switch {
	case among(name, "readalltext readalllines readallbytes readlines"):
		kind = action.Read
	case among(name, "writealltext writealllines writeallbytes appendalltext appendalllines") && len(arguments) > 1:
		kind = action.Write
	case name == "exists":
		kind = action.List
	case name == "delete":
		kind = action.Delete
	default:
		return nil, false
	}
	for _, it := range arguments[0].joined(" ").items {
		touched = append(touched, w.touch(kind, word{Value: w.onDrive(it.text)}, w.start)...)
	}
	for _, a := range touched {
		a.Recursive = kind == action.Delete && len(arguments) > 1
		if kind == action.Write {
			a.From, a.Content, a.Appends = from, content(arguments[1]), strings.HasPrefix(name, "append")
		}
	}
	return touched, true
}
