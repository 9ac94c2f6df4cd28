package sidecarlog

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// line is one log entry. An entry that is not structured has only a message.
type line struct {
	time    time.Time
	message string
	values  map[string]string
	// indexes are the lines of the log that hold the entry.
	indexes []int
}

var klogHeader = regexp.MustCompile(`^[IWEF]\d{4} [\d:.]+ +\d+ [^ \]]+\] `)

// parse reads klog's text format, its older unstructured form, and JSON.
func parse(log []string) []line {
	var lines []line
	var entries []string
	for i, raw := range log {
		at, rest := CutTime(raw)
		// klog continues a value that has line breaks on indented lines, and ends it with " >".
		if len(entries) > 0 && (strings.HasPrefix(rest, "\t") || strings.HasPrefix(rest, " >")) {
			if last := &entries[len(entries)-1]; len(*last) < maxEntryBytes {
				*last += "\n" + rest
				lines[len(lines)-1].indexes = append(lines[len(lines)-1].indexes, i)
			}
		} else if strings.TrimSpace(rest) != "" {
			lines, entries = append(lines, line{time: at, indexes: []int{i}}), append(entries, rest)
		}
	}
	for i, entry := range entries {
		if strings.HasPrefix(entry, "{") {
			lines[i].message, lines[i].values = parseJSON(entry)
		} else {
			lines[i].message, lines[i].values = parseText(entry)
		}
	}
	return lines
}

const maxEntryBytes = 64 << 10

// CutTime splits a line from the time that the container runtime adds. The time is zero if the line has none.
func CutTime(raw string) (at time.Time, rest string) {
	raw = strings.TrimRight(raw, "\r\n")
	stamp, rest, _ := strings.Cut(raw, " ")
	at, err := time.Parse(time.RFC3339Nano, stamp)
	if err != nil {
		return at, raw
	}
	return at, rest
}

func parseJSON(entry string) (message string, values map[string]string) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(entry), &fields) != nil || fields["msg"] == nil {
		return entry, nil
	}
	values = map[string]string{}
	for key, raw := range fields {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		values[key] = value
	}
	return strings.TrimSpace(values["msg"]), values
}

func parseText(entry string) (message string, values map[string]string) {
	entry = entry[len(klogHeader.FindString(entry)):]
	if !strings.HasPrefix(entry, `"`) {
		return entry, nil
	}
	message, rest := cutValue(entry)
	values = map[string]string{}
	for {
		key, after, found := strings.Cut(rest, "=")
		if !found {
			return message, values
		}
		values[strings.TrimSpace(key)], rest = cutValue(after)
	}
}

// cutValue splits the value at the start of s from what follows it.
func cutValue(s string) (value, rest string) {
	if quoted, err := strconv.QuotedPrefix(s); err == nil {
		value, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		return value, s[len(quoted):]
	}
	if block, found := strings.CutPrefix(s, "<\n\t"); found {
		value, rest, _ = strings.Cut(block, "\n >")
		return strings.ReplaceAll(value, "\n\t", "\n"), rest
	}
	value, rest, _ = strings.Cut(s, " ")
	return value, rest
}
