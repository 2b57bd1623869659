// This program answers questions about transparency logs with the packages behind Go's checksum database.
// It reads one JSON request on standard input, and prints one JSON answer. JSON carries bytes in base64.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// A claim is a receipt, or else the proof that Checkpoint extends Earlier.
type claim struct {
	Entry      []byte      `json:"entry,omitempty"`
	Index      int64       `json:"index"`
	Earlier    string      `json:"earlier,omitempty"`
	Proof      []tlog.Hash `json:"proof"`
	Checkpoint string      `json:"checkpoint"`
}

type request struct {
	Keys    []string
	Claims  []claim
	KeyName string
	Seed    []byte
	Origin  string
	Entries [][]byte
}

func main() {
	var asked request
	check(json.NewDecoder(os.Stdin).Decode(&asked))
	answer := map[string]func(request) any{"build": build, "judge": judge}[os.Args[1]](asked)
	check(json.NewEncoder(os.Stdout).Encode(answer))
}

// build grows a log. At each size it proves every entry and every earlier size.
func build(asked request) any {
	private, public, err := note.GenerateKey(bytes.NewReader(asked.Seed), asked.KeyName)
	check(err)
	signer := must(note.NewSigner(private))

	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, err error) {
		for _, index := range indexes {
			hashes = append(hashes, stored[index])
		}
		return
	})
	var checkpoints []string
	var receipts, extensions []claim
	for last, entry := range asked.Entries {
		size := int64(last + 1)
		stored = append(stored, must(tlog.StoredHashes(size-1, entry, reader))...)
		text := asked.Origin + "\n" + strconv.FormatInt(size, 10) + "\n" + must(tlog.TreeHash(size, reader)).String() + "\n"
		checkpoint := string(must(note.Sign(&note.Note{Text: text}, signer)))
		checkpoints = append(checkpoints, checkpoint)
		for index := int64(0); index < size; index++ {
			inclusion := must(tlog.ProveRecord(size, index, reader))
			receipts = append(receipts, claim{Entry: asked.Entries[index], Index: index, Proof: inclusion, Checkpoint: checkpoint})
			consistency := must(tlog.ProveTree(size, index+1, reader))
			extensions = append(extensions, claim{Earlier: checkpoints[index], Proof: consistency, Checkpoint: checkpoint})
		}
	}
	return map[string]any{"key": public, "receipts": receipts, "extensions": extensions}
}

// judge gives "ok" for each claim that holds, and the packages' complaint for any other.
func judge(asked request) any {
	var verifiers []note.Verifier
	for _, key := range asked.Keys {
		verifiers = append(verifiers, must(note.NewVerifier(key)))
	}
	verdicts := []string{}
	for _, each := range asked.Claims {
		verdict := "ok"
		if err := judgeOne(each, note.VerifierList(verifiers...)); err != nil {
			verdict = err.Error()
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts
}

func judgeOne(each claim, keys note.Verifiers) error {
	tree, err := open(each.Checkpoint, keys)
	if err != nil {
		return err
	}
	if each.Earlier == "" {
		return tlog.CheckRecord(each.Proof, tree.N, tree.Hash, each.Index, tlog.RecordHash(each.Entry))
	}
	earlier, err := open(each.Earlier, keys)
	if err != nil {
		return err
	}
	return tlog.CheckTree(each.Proof, tree.N, tree.Hash, earlier.N, earlier.Hash)
}

// tlog.ParseTree knows only the origin of Go's own log, so that line is put in place of the real one.
func open(checkpoint string, keys note.Verifiers) (tlog.Tree, error) {
	opened, err := note.Open([]byte(checkpoint), keys)
	if err != nil {
		return tlog.Tree{}, err
	}
	origin, rest, _ := strings.Cut(opened.Text, "\n")
	if origin == "" {
		return tlog.Tree{}, errors.New("no origin")
	}
	return tlog.ParseTree([]byte("go.sum database tree\n" + rest))
}

func must[Value any](value Value, err error) Value {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
