// Package winpath turns the many ways in which manifests spell a Windows path
// into one clean absolute form.
//
// It works on text alone and never looks at the file system, so it gives the
// same results on every operating system.
package winpath

import (
	"fmt"
	"strings"
)

// kubeletDrive is what Kubernetes itself puts before a path that has no drive.
const kubeletDrive = "c:"

// Normalize returns the clean absolute form of the path of a Unix socket, or
// of its directory, on Windows: a drive, then names joined by single
// backslashes, with no "." or ".." among them. Letter case is kept, and a path
// with no drive gets "c:".
//
// It accepts a unix: scheme, a \\?\ or \\.\ prefix before a drive, a bare
// drive, and separators of either kind, however often repeated. A path that
// starts with two separators is a network share unless all its separators are
// doubled, as YAML leaves them.
//
// What cannot be a socket's path gets a one-line error that names the cause
// and the likely mistake. Length is not checked, since the limit depends on what
// the caller appends.
func Normalize(path string) (string, error) {
	return NormalizeOn(kubeletDrive, path)
}

// NormalizeOn is like [Normalize], but a path with no drive gets the given
// one, which must then be a letter and a colon, such as "D:".
func NormalizeOn(drive, path string) (string, error) {
	clean, err := normalize(drive, path)
	if err != nil {
		return "", fmt.Errorf("path %s %w", quote(path), err)
	}
	return clean, nil
}

func normalize(defaultDrive, path string) (string, error) {
	if err := checkText(path); err != nil {
		return "", err
	}
	path, err := trimScheme(path)
	if err != nil {
		return "", err
	}
	drive, names, err := splitDrive(strings.ReplaceAll(path, "/", separator))
	if err != nil {
		return "", err
	}
	if drive == "" {
		if !isDrive(defaultDrive) {
			return "", fmt.Errorf("has no drive, and %s is not one: start it with a drive, such as C:\\", quote(defaultDrive))
		}
		drive = defaultDrive
	}
	names, err = resolve(names)
	if err != nil {
		return "", err
	}
	return drive + separator + strings.Join(names, separator), nil
}

// resolve checks each name and applies "." and "..". As on Windows, the root
// is its own parent.
func resolve(names []string) ([]string, error) {
	var kept []string
	for _, name := range names {
		switch name {
		case ".":
		case "..":
			kept = kept[:max(len(kept)-1, 0)]
		default:
			if err := checkName(name); err != nil {
				return nil, err
			}
			kept = append(kept, name)
		}
	}
	return kept, nil
}
