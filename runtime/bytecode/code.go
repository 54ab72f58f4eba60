package bytecode

// Op is an instruction of the matcher, a stack machine over three-valued truths that looks at
// one action. A test pushes one truth; a clause leaves exactly one. Jumps only go forward.
type Op uint8

// The instructions. N, Name and Set are their operands.
const (
	_ Op = iota

	OpAnd       // pop two, push the lesser
	OpOr        // pop two, push the greater
	OpNot       // negate the top
	OpSkipIfNo  // skip N instructions if the top is No
	OpSkipIfYes // skip N instructions if the top is Yes
	OpFrom      // run the next N instructions on each source of the action's data; push the greatest

	OpKind      // the action is of kind N
	OpPath      // its subject is a path in Set
	OpSubject   // its subject is text in Set
	OpRecursive // it covers all below its path
	OpGlob      // its path is a pattern
	OpKnown     // its subject has no holes
	OpContent   // what it writes is in Set
	OpURL       // its URL is in Set
	OpMethod    // its method is in Set
	OpSHA256    // its file has the hash Name
	OpField     // the tool's input has the field Name, with values in Set

	OpSudo      // it is privileged
	OpHost      // it runs on a host in Set
	OpContainer // it runs in a container in Set
	OpCwd       // its working folder is in Set
	OpBranch    // its branch is in Set
	OpSubagent  // a subagent of a type in Set does it

	OpProgram    // its command's program is in Set
	OpUnaltered  // that is the program that its name suggests
	OpUnderstood // every argument is understood
	OpWordAt     // word N is in Set
	OpOperandAt  // operand N is in Set
	OpArgAt      // raw argument N is in Set
	OpArgCount   // there are N raw arguments
	OpDepth      // there are N subcommands
	OpFlag       // the option Name is given
	OpOption     // the values of the option Name are in Set
	OpOperand    // the operands are in Set
	OpSubcommand // the last subcommand is in Set
	OpWord       // the words are in Set
	OpArgument   // the raw arguments are in Set
	OpNoOperands // there are no operands
	OpNoOptions  // there are no options
	OpHelp       // it only asks for help or the version
	OpEnv        // the variable that matches Name is exported, with a value in Set
	OpTarget     // the pushed branches are in Set
	OpSQL        // the impact of its SQL is in Set
	OpPiped      // its input is redirected

	opCount
)

var opNames = [opCount]string{
	"invalid", "and", "or", "not", "skip_if_no", "skip_if_yes", "from",
	"kind", "path", "subject", "recursive", "glob", "known", "content", "url", "method", "sha256", "field",
	"sudo", "host", "container", "cwd", "branch", "subagent",
	"program", "unaltered", "understood", "word_at", "operand_at", "arg_at", "arg_count", "depth", "flag", "option",
	"operand", "subcommand", "word", "argument", "no_operands", "no_options", "help", "env", "target", "sql", "piped",
}

func (op Op) String() string { return opNames[op] }

// Quantifier says how a test treats several values, or a value whose place is unsure.
type Quantifier uint8

// The quantifiers.
const (
	Any   Quantifier = iota // one must match
	All                     // there must be one, and all must match
	Every                   // all must match, if there are any
)

// MaxStack is the depth of the matcher's stack, which the compiler keeps within.
const MaxStack = 32

// InstructionSpec is an instruction to encode.
type InstructionSpec struct {
	Op         Op
	Quantifier Quantifier
	N          int
	Name       string
	Set        *SetSpec
}

// MaxOperand is the greatest N that an instruction can hold.
const MaxOperand = 1<<16 - 1

// Code is a list of three words to an instruction: (op, quantifier<<8, N<<16), name, set.
func (e *encoder) code(code []InstructionSpec) uint32 {
	encoded := make([]uint32, 0, 3*len(code))
	for _, in := range code {
		encoded = append(encoded, uint32(in.Op)|uint32(in.Quantifier)<<8|uint32(in.N)<<16, e.text(in.Name), e.set(in.Set))
	}
	return e.list(encoded)
}

// Code is a view of a run of instructions.
type Code struct {
	f     *File
	words words
}

// Len returns the number of instructions.
func (c Code) Len() int { return c.words.len() / 3 }

// Slice returns the instructions from start up to end.
func (c Code) Slice(start, end int) Code {
	if end > c.Len() {
		panic(ErrDamaged)
	}
	return Code{c.f, c.words[12*start : 12*end]}
}

// Head returns an instruction's op and N, which is all that most of them have.
func (c Code) Head(pc int) (Op, int) {
	head := le32(string(c.words[12*pc : 12*pc+4]))
	return Op(head), int(head >> 16)
}

// At returns an instruction.
func (c Code) At(pc int) Instruction {
	w := c.words[12*pc : 12*pc+12]
	head := w.at(0)
	if op := Op(head); op == 0 || op >= opCount {
		panic(ErrDamaged)
	}
	return Instruction{Op(head), Quantifier(head >> 8), uint16(head >> 16), w.ref(1), Set{c.f, w.ref(2)}}
}

// Instruction is a view of one instruction.
type Instruction struct {
	Op         Op
	Quantifier Quantifier
	N          uint16
	name       Ref
	Set        Set
}

// Name returns the instruction's string operand.
func (in *Instruction) Name() string { return in.Set.f.text(in.name) }
