<?php
// A note is a file named after its key, so one link claims the key, writes and records the answer.

function read_note(string $path): array
{
    return json_decode(file_get_contents($path), true);
}

function list_notes(): array
{
    return array_map('read_note', glob(getenv('DATA_DIR') . '/*.note'));
}

// Returns the note that the key names: the new one, or the one that got there first.
function add_note(string $key, string $text): array
{
    $path = getenv('DATA_DIR') . '/' . hash('sha256', $key) . '.note';
    if (file_exists($path)) {
        return read_note($path);
    }
    $id = bin2hex(random_bytes(8));
    $draft = getenv('DATA_DIR') . "/$id.draft";
    $json = json_encode(['id' => $id, 'text' => $text]);
    if (@file_put_contents($draft, $json) === strlen($json)) {
        @link($draft, $path);
    }
    @unlink($draft);
    if (!file_exists($path)) {
        throw new RuntimeException('retry with the same key');
    }
    return read_note($path);
}

function forget_note(string $key): void
{
    unlink(getenv('DATA_DIR') . '/' . hash('sha256', $key) . '.note');
}
