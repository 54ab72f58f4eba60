package main

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is the value of a flag that takes one of a few names.
type choice[T any] struct {
	name    string
	choices map[string]T
}

// choiceFlag adds such a flag, with its completions.
func choiceFlag[T any](cmd *cobra.Command, flag, initial string, choices map[string]T, usage string) *choice[T] {
	c := &choice[T]{initial, choices}
	cmd.Flags().Var(c, flag, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(c.names(), cobra.ShellCompDirectiveNoFileComp)))
	return c
}

func (c *choice[T]) names() []string { return slices.Sorted(maps.Keys(c.choices)) }
func (c *choice[T]) value() T        { return c.choices[c.name] }
func (c *choice[T]) String() string  { return c.name }
func (c *choice[T]) Type() string    { return strings.Join(c.names(), "|") }

func (c *choice[T]) Set(name string) error {
	if _, ok := c.choices[name]; !ok {
		return errors.New("it is one of " + strings.Join(c.names(), ", "))
	}
	c.name = name
	return nil
}
