package lsp

import (
	"os"
	"strings"
	"testing"
)

func TestAMistakeInTheConfigurationIsADiagnostic(t *testing.T) {
	const name, code = ".vyred.toml", "configuration"
	e := start(t, map[string]string{name: "version = 1\nexcludes = ['é😀']\r\n[severity]\neval = 'loud'"}, nil)
	got := e.wantCodes(name, code, code)
	equal(t, []any{got, got[0].Severity, strings.HasPrefix(got[0].Message, `unknown key "excludes"`)}, "[[configuration 1:0-1:18 configuration 3:0-3:13] 1 true]")

	e.openAs(name, "toml", "")
	equal(t, len(e.awaitVersion(name)), "2")
	e.write(name, "\n\nversion\u00a0= 1")
	if got := e.wantCodes(name, code)[0]; got.Range.Start.Line != 2 || !strings.Contains(got.Message, "no-break space") {
		t.Errorf("got %v: %s", got, got.Message)
	}
	e.close(name)
	e.settle()
	e.wantCodes(name, code)
	e.write(name, "version = 1")
	e.wantCodes(name)
	e.write(name, "oops")
	e.wantCodes(name, code)
	e.check(os.Remove(e.path(name)))
	e.wantCodes(name)
}

func TestABadSettingGetsAPlainSentence(t *testing.T) {
	for settings, want := range map[string]string{
		`{"run": "never"}`:          `vyred.run is "never": use "onType" or "onSave"`,
		`{"run": 1}`:                `vyred.run is 1: use "onType" or "onSave"`,
		`{"backend": "abacus"}`:     `vyred.backend is "abacus": use "auto", "gpu" or "cpu"`,
		`{"maxDiagnostics": "ten"}`: `vyred.maxDiagnostics is "ten": use a whole number, 1 or more`,
		`{"maxDiagnostics": 1.5}`:   `vyred.maxDiagnostics is 1.5: use a whole number, 1 or more`,
		`{"maxDiagnostics": 0}`:     `vyred.maxDiagnostics is 0: use a whole number, 1 or more`,
		`{"untrusted": "yes"}`:      `vyred.untrusted is "yes": use true or false`,
		`{"exclude": "dist"}`:       `vyred.exclude is "dist": use a list of patterns, like ["dist/"]`,
		`{"exclude": [1]}`:          `vyred.exclude is [1]: use a list of patterns, like ["dist/"]`,
		`"fast"`:                    `vyred is "fast": use an object, like {"run": "onSave"}`,
	} {
		if _, err := defaultSettings.overlay([]byte(settings)); err == nil || err.Error() != want {
			t.Errorf("%s gives %v, want %s", settings, err, want)
		}
	}
	e := start(t, nil, object{"initializationOptions": object{"backend": "abacus"}})
	e.expect("window/showMessage", "vyred.backend is")
	e.wantAlive()
}

func TestASettingThatIsNullOrAnEmptyTableIsNoMistake(t *testing.T) {
	got, err := defaultSettings.overlay([]byte(`{"run": null, "maxDiagnostics": null, "exclude": {}, "backend": ""}`))
	equal(t, []any{got.Run, got.MaxDiagnostics, len(got.Exclude), err}, "[onType 200 0 <nil>]")
}
