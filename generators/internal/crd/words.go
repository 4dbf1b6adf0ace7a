package crd

import (
	"fmt"
	"go/token"
	"strings"
	"unicode"
	"unicode/utf8"
)

// initialisms are written in capitals. Adding one would rename users' types.
var initialisms = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		acl acme api arn ascii aws ca cel cidr cors cpu crd crl csi csr css db dns eof fqdn gcp gid gpu grpc guid hmac html http https
		iam id ip jks json jwks jwt kms ldap mtu nfs oci ocsp oidc os pem pid pkcs pvc qps ram rbac rpc rsa sasl sha sla smtp sni sql
		ssh ssl tcp tls ttl udp ui uid uri url utf uuid vm vpc xml yaml`) {
		set[word] = true
	}
	return set
}()

// words splits text at punctuation, and where a capital follows anything else.
func words(text string) (all []string) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		start, wasUpper := 0, true
		for i, r := range part {
			if unicode.IsUpper(r) && !wasUpper {
				all, start = append(all, part[start:i]), i
			}
			wasUpper = unicode.IsUpper(r)
		}
		all = append(all, part[start:])
	}
	return all
}

// camel joins the words of a text as Go would: "caUrls" gives CAURLs.
func camel(text string) string {
	if strings.Contains(text, "_") && text == strings.ToUpper(text) {
		text = strings.ToLower(text)
	}
	var name []byte
	for _, word := range words(text) {
		lower := strings.ToLower(word)
		first, size := utf8.DecodeRuneInString(word)
		if unicode.IsDigit(first) && len(name) > 0 && '0' <= name[len(name)-1] && name[len(name)-1] <= '9' {
			name = append(name, '_') // 1.2 is not 12
		}
		switch stem := strings.TrimSuffix(lower, "s"); {
		case initialisms[strings.TrimRight(lower, "0123456789")]:
			name = append(name, strings.ToUpper(word)...)
		case initialisms[stem]:
			name = append(name, strings.ToUpper(stem)+"s"...)
		default:
			name = append(utf8.AppendRune(name, unicode.ToUpper(first)), word[size:]...)
		}
	}
	return string(name)
}

// fieldName returns an exported Go name for any property.
func fieldName(property string) string {
	name := camel(property)
	if !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// singular names one item of a list or map.
func singular(name string) string {
	all := words(name)
	if last := strings.ToLower(all[len(all)-1]); initialisms[last] || last == "s" {
		return name
	}
	for _, rule := range [...][2]string{
		{"ss", "ss"}, {"us", "us"}, {"sis", "sis"}, {"lias", "lias"}, {"Series", "Series"}, {"ookies", "ookie"}, {"aches", "ache"},
		{"ies", "y"}, {"sses", "ss"}, {"tuses", "tus"}, {"liases", "lias"}, {"ches", "ch"}, {"shes", "sh"}, {"xes", "x"}, {"s", ""},
	} {
		if stem, ok := strings.CutSuffix(name, rule[0]); ok {
			return stem + rule[1]
		}
	}
	return name
}

var symbols = map[rune]string{'=': "Equal", '!': "Not", '~': "Tilde", '<': "Less", '>': "Greater", '*': "Star", '+': "Plus", '-': "Minus"}

// constantSuffix names a value of an enum.
func constantSuffix(value any) string {
	text := fmt.Sprint(value)
	if number, ok := value.(int64); ok && number < 0 {
		return "Minus" + text[1:]
	}
	if text == "" {
		return "Empty"
	}
	name := camel(text)
	if name != "" {
		return name
	}
	for _, r := range text {
		if symbol, ok := symbols[r]; ok {
			name += symbol
		} else {
			name += fmt.Sprintf("U%04X", r)
		}
	}
	return name
}
