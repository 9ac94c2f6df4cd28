package config

import (
	"flag"
	"fmt"
	"time"

	"github.com/registrar/registrar/internal/shared/paths"
)

// explainedValue says how to fix a value of the wrong type, where the flag package says "parse error".
type explainedValue struct {
	flag.Value
	name        string
	explanation *error
}

func (v explainedValue) Set(given string) error {
	err := v.Value.Set(given)
	if err != nil {
		cause := paths.CheckExpanded(given)
		if cause == nil {
			cause = fmt.Errorf("%q is not %s", given, v.wants())
		}
		*v.explanation = SyntaxError{wrapFlagError(v.name, cause)}
	}
	return err
}

func (v explainedValue) IsBoolFlag() bool {
	_, isBool := v.Value.(flag.Getter).Get().(bool)
	return isBool
}

func (v explainedValue) wants() string {
	switch v.Value.(flag.Getter).Get().(type) {
	case bool:
		return "a boolean: write true or false"
	case time.Duration:
		return "a duration: write a number with its unit, such as 10s"
	}
	return "a number: write digits alone"
}
