package regalloc

import "slices"

// share is common subexpression elimination within each block, for the instructions that ask for it.
func share(code []*Instr) []*Instr {
	writes := map[*Value]int{}
	for _, in := range code {
		for _, v := range in.values(Write) {
			writes[v]++
		}
	}
	replacement := map[*Value]*Value{}
	var available []*Instr
	return slices.DeleteFunc(code, func(in *Instr) bool {
		if in.Label != "" || in.Target != "" {
			available = nil
		}
		in.replace(replacement)
		results := in.values(Write)
		available = slices.DeleteFunc(available, func(earlier *Instr) bool {
			return slices.ContainsFunc(earlier.values(Read), func(v *Value) bool { return slices.Contains(results, v) })
		})
		if !in.Shared || writes[results[0]] > 1 {
			return false
		}
		for _, earlier := range available {
			same := earlier.Text == in.Text && slices.Equal(earlier.values(Read), in.values(Read))
			if v := earlier.values(Write)[0]; same && v.Class == results[0].Class {
				replacement[results[0]] = v
				return true
			}
		}
		available = append(available, in)
		return false
	})
}

func (in *Instr) replace(replacement map[*Value]*Value) {
	for i, op := range in.Operands {
		if v, ok := replacement[op.Value]; ok {
			in.Operands[i].Value = v
		}
	}
	for _, choice := range in.Choices {
		choice.replace(replacement)
	}
}
