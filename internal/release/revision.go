package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/entrain/entrain/internal/cli/version"
)

// revision is the state of the checkout.
type revision struct {
	release  string // the commit's tag, unless files have changed; else version.Development
	commit   string
	modified bool
	time     time.Time
}

func readRevision(ctx context.Context, dir string) (revision, error) {
	r := revision{release: version.Development}
	head, err := runTool(ctx, dir, nil, "git", "log", "-1", "--no-show-signature", "--format=%H %ct")
	if err != nil {
		return r, fmt.Errorf("a release is made from a git checkout: %w", err)
	}
	var seconds int64
	if _, err := fmt.Sscan(head, &r.commit, &seconds); err != nil {
		return r, fmt.Errorf("git log printed %q: %w", head, err)
	}
	r.time = time.Unix(seconds, 0).UTC()
	changes, err := runTool(ctx, dir, nil, "git", "status", "--porcelain")
	r.modified = changes != ""
	if err != nil || r.modified {
		return r, err
	}
	tags, err := runTool(ctx, dir, nil, "git", "tag", "--points-at", "HEAD")
	for tag := range strings.FieldsSeq(tags) {
		if semver.Canonical(tag) == tag && semver.Compare(tag, r.release) > 0 {
			r.release = tag
		}
	}
	return r, err
}

// label is the revision's part of an archive's name.
func (r revision) label() string {
	if r.release == version.Development {
		return fmt.Sprintf("%s-%.12s", r.release, r.commit)
	}
	return r.release
}

func (r revision) linkerFlags() string {
	commit := r.commit
	if r.modified {
		commit += "+dirty"
	}
	const stamp = "-X " + version.Library + "/internal/cli/version.stamped"
	return stamp + "Release=" + r.release + " " + stamp + "Commit=" + commit
}
