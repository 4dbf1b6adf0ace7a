package load

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/applygen/applygen/generators/internal/diag"
)

// Comment is a comment line that starts with "+", without its slashes.
type Comment struct {
	Text  string
	Place diag.Place
	// Owner is the same for the comments of one declaration.
	Owner token.Pos
	// OnType is set for those of a package's comments that precede a type.
	OnType bool
}

func (f *file) commentsBetween(from, to token.Pos) []*ast.CommentGroup {
	at := func(pos token.Pos) int {
		i, _ := slices.BinarySearchFunc(f.syntax.Comments, pos, func(group *ast.CommentGroup, pos token.Pos) int {
			return cmp.Compare(group.Pos(), pos)
		})
		return i
	}
	return f.syntax.Comments[at(from):at(max(from, to))]
}

// detachedComment returns the block that a blank line separates from a
// declaration or its doc comment. By convention it holds the markers.
func (p *Program) detachedComment(f *file, previousEnd token.Pos, doc *ast.CommentGroup, start token.Pos) *ast.CommentGroup {
	if doc != nil {
		start = doc.Pos()
	}
	groups := f.commentsBetween(previousEnd, start)
	if len(groups) == 0 {
		return nil
	}
	last := groups[len(groups)-1]
	if tokens := p.fset.File(start); tokens.Line(last.Pos()) == tokens.Line(previousEnd) {
		return nil // it trails the previous declaration
	}
	return last
}

func (p *Program) addPackageComments(f *file, from, to token.Pos, onType map[*ast.CommentGroup]bool) {
	for _, group := range f.commentsBetween(from, to) {
		for _, comment := range p.markerLines(f.pkg, group) {
			comment.OnType = onType[group]
			f.pkg.Comments = append(f.pkg.Comments, comment)
		}
	}
}

func (p *Program) markerLines(pkg *Package, groups ...*ast.CommentGroup) []Comment {
	var lines []Comment
	groups = slices.DeleteFunc(groups, func(group *ast.CommentGroup) bool { return group == nil })
	for _, group := range groups {
		for _, comment := range group.List {
			text := comment.Text[len("//"):]
			if comment.Text[1] == '*' {
				text = strings.TrimSuffix(text, "*/")
			}
			offset := len("//")
			for line := range strings.Lines(text) {
				if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "+") {
					pos := comment.Pos() + token.Pos(offset+strings.IndexByte(line, '+'))
					lines = append(lines, Comment{Text: trimmed, Place: p.place(pkg, pos), Owner: groups[0].Pos()})
				}
				offset += len(line)
			}
		}
	}
	return lines
}

// commentLines splits a comment as gengo does.
func commentLines(group *ast.CommentGroup) []string {
	text := strings.TrimRight(group.Text(), "\n")
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}
