package cli

import (
	"os/exec"
	"runtime"
)

// openBrowser asks the desktop to show a page, and returns when the opener does. Some openers run
// for as long as the browser, which is the user's and so is not stopped with us.
func openBrowser(url string) error {
	switch runtime.GOOS {
	case "darwin":
		return exec.Command("open", url).Run()
	case "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", url).Run()
	default:
		return exec.Command("xdg-open", url).Run()
	}
}
