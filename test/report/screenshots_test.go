package report

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cluster-census/census/test/testbed/browser"
	"github.com/cluster-census/census/test/testbed/expect"
)

// screenshot saves the window, or the whole page, if SCREENSHOTS names a folder.
func screenshot(t testing.TB, tab *browser.Tab, name string, wholePage bool) {
	folder, capture := os.Getenv("SCREENSHOTS"), chromedp.CaptureScreenshot()
	if wholePage {
		capture = chromedp.FullScreenshot(100)
	}
	if folder != "" {
		expect.NoError(t, os.WriteFile(filepath.Join(folder, name+".png"), browser.Run(tab, capture), 0o644))
	}
}
