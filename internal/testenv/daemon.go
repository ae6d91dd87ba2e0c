package testenv

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// A daemon is a server's process.
type daemon struct {
	process *os.Process
	ended   chan struct{}
}

// startDaemon starts cmd in dir, which gets its log, and waits until ready
// returns nil.
func startDaemon(cmd *exec.Cmd, dir string, ready func() error) (*daemon, error) {
	log, err := os.Create(filepath.Join(dir, "output.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	isolate(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	d := &daemon{process: cmd.Process, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the log says more
		close(d.ended)
	}()
	for deadline := time.After(5 * time.Minute); ; {
		if err = ready(); err == nil {
			return d, nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-d.ended:
		case <-deadline:
			d.stop(os.Kill)
		}
		output, readErr := os.ReadFile(log.Name())
		return nil, errors.Join(fmt.Errorf("%s did not start: %w\n%s", cmd.Path, err, output), readErr)
	}
}

// stop sends a signal and waits for the end, which it forces after a minute. It
// does nothing to a nil daemon.
func (d *daemon) stop(signal os.Signal) {
	if d == nil {
		return
	}
	if d.process.Signal(signal) != nil {
		_ = d.process.Kill() // it has ended, or the system has no such signal
	}
	force := time.AfterFunc(time.Minute, func() { _ = d.process.Kill() })
	defer force.Stop()
	<-d.ended
}

// serve runs a daemon that listens at address until the test ends, and returns
// what stops it early.
func serve(tb testing.TB, dir, address string, env []string, program string, args ...string) (stop func()) {
	tb.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), env...)
	network := "tcp"
	if filepath.IsAbs(address) {
		network = "unix"
	}
	d, err := startDaemon(cmd, dir, func() error {
		conn, err := net.Dial(network, address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	if err != nil {
		tb.Fatal(err)
	}
	stop = func() { d.stop(syscall.SIGTERM) }
	tb.Cleanup(stop)
	return stop
}

// execute runs a command to its end.
func execute(tb testing.TB, env []string, command ...string) {
	tb.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("%q: %v\n%s", command, err, output)
	}
}

// ClosedAddress returns a loopback address and port at which nothing listens.
func ClosedAddress(tb testing.TB) string {
	tb.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	defer l.Close()
	return l.Addr().String()
}
