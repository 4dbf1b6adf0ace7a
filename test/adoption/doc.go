// Package adoption holds no code. Its tests follow the documentation as a user
// would: in a module outside the checkout, with applygen fetched from a git URL.
package adoption
