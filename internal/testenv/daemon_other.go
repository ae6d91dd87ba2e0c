//go:build !linux

package testenv

import "os/exec"

func isolate(*exec.Cmd) {}

func dropRoot(*exec.Cmd) {}

func handOver(string) error { return nil }
