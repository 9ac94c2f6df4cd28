// Sample-plugin serves a CSI driver, a device plugin or a DRA driver that has no registration code.
// It is the plugin in the example manifests and in the real-kubelet tests.
//
//	sample-plugin --endpoint=/csi/csi.sock --name=sample.example.com --node-id=$NODE_NAME
//	sample-plugin --endpoint=/plugin/card.sock --type=device --devices=4
//	sample-plugin --endpoint=/plugin/dra.sock --type=dra
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
)

const overridesInterval = 200 * time.Millisecond

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	cfg, err := load(args)
	if err != nil {
		return err
	}
	if cfg.ignoreSIGTERM {
		signal.Ignore(syscall.SIGTERM)
	}
	plugin, err := cfg.newPlugin()
	if err != nil {
		return err
	}
	reload := func() error {
		cfg, err = load(args)
		plugin.Set(func(b *sampleplugin.Behavior) { *b = cfg.behavior })
		return err
	}
	// An override can shorten the delay.
	for start := time.Now(); time.Since(start) < cfg.startDelay; {
		if !sleep(ctx, overridesInterval) {
			return nil
		}
		if err := reload(); err != nil {
			return err
		}
	}
	server, err := serve(ctx, cfg, plugin)
	if err != nil {
		return err
	}
	defer server.Stop()
	log.Printf("serving on %s", cfg.endpoint)

	for cfg.overrides != "" && sleep(ctx, overridesInterval) {
		if err := reload(); err != nil {
			return err
		}
	}
	<-ctx.Done()
	return nil
}

func serve(ctx context.Context, cfg config, plugin sampleplugin.Plugin) (*sampleplugin.Server, error) {
	if dir := filepath.Dir(cfg.endpoint); cfg.recreateDir {
		// os.Remove, unlike os.RemoveAll, refuses a directory that holds other files.
		_ = os.Remove(cfg.endpoint)
		if err := errors.Join(os.Remove(dir), os.Mkdir(dir, 0o755)); err != nil {
			return nil, err
		}
	}
	return sampleplugin.ServeAfter(cfg.endpoint, plugin, func() { sleep(ctx, cfg.bindDelay) })
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
