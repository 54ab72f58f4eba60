package runtime_test

import (
	"fmt"
	"log"

	"rulec/compiler"
	"rulec/runtime"
)

var place = runtime.Place{Cwd: "/home/dev/app", Project: "/home/dev/app", Home: "/home/dev", Branch: "feature/x"}

func ExampleStd() {
	engine := runtime.Std()
	for _, command := range []string{"git status", "cat .env", "rm -rf ~"} {
		decision, err := engine.Decide(runtime.Call{Command: command, Place: place})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(command, "=>", decision.Verdict)
	}
	// Output:
	// git status => allow
	// cat .env => soft_deny
	// rm -rf ~ => hard_deny
}

func ExampleLoad() {
	// A program that ships the output of `rulec build` needs no compiler.
	policy, err := compiler.CompileText("billing.gate", `
		ask refunds {
			when tool "mcp__billing__refund" and field currency "EUR"
			reason "Moves customers' money."
		}`)
	if err != nil {
		log.Fatal(err)
	}
	engine, err := runtime.Load(policy.Bytecode())
	if err != nil {
		log.Fatal(err)
	}
	decision, err := engine.Decide(runtime.Call{Tool: "mcp__billing__refund", Input: `{"currency": "EUR"}`, Place: place})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(decision.Verdict, decision.RuleNames())
	fmt.Println(decision.Reason())
	// Output:
	// ask [refunds]
	// ask rule refunds matches "tool mcp__billing__refund". Moves customers' money.
}
