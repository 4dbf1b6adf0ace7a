// Package recipes has the code of docs/recipes.md, as examples that run on a real server.
package recipes
