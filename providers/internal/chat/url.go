package chat

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/model"
)

// baseURL reads an address as people paste it: with or without /v1, or the whole endpoint that ends in turnPath.
func baseURL(address, turnPath string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	hasScheme := strings.Contains(address, "://")
	if !hasScheme {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	// Plain HTTP is assumed only where it cannot expose a key.
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || !hasScheme && !loopback(base.Hostname()) {
		return nil, &model.Failure{Cause: "url is not an HTTP address", Remedy: "write it as https://HOST/v1 or http://HOST:PORT/v1"}
	}
	path, whole := strings.CutSuffix(strings.TrimRight(base.Path, "/"), "/"+turnPath)
	if !whole && !slices.ContainsFunc(strings.Split(path, "/"), isVersion) {
		path += "/v1"
	}
	base.Path, base.RawPath = path, ""
	return base, nil
}

func isVersion(segment string) bool {
	return len(segment) > 1 && segment[0] == 'v' && '0' <= segment[1] && segment[1] <= '9'
}

func loopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// nearby tells a host on this machine or on a private network, by its name alone.
func nearby(host string) bool {
	if ip := net.ParseIP(host); ip != nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	return !strings.Contains(host, ".") || slices.Contains([]string{".local", ".lan", ".home"}, host[strings.LastIndex(host, "."):])
}
