package compiler

import "strconv"

func init() {
	megabytes := rangeSetting(strconv.Atoi, 1, 10_000_000, "is a number of megabytes, from 1 to 10000000")
	blocks["undo"] = settings(map[string]setting{
		"mode":            choiceSetting("on", "off"),
		"keep_days":       daysSetting,
		"call_megabytes":  megabytes,
		"total_megabytes": megabytes,
	})
}
