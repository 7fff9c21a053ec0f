<?php
// Notes over HTTP. PHP reads a file only when a request comes to it.

function route(): array
{
    require __DIR__ . '/notes.php';
    if ($_SERVER['REQUEST_METHOD'] === 'GET') {
        return [200, list_notes()];
    }
    $key = array_change_key_case(getallheaders())['idempotency-key'] ?? '';
    $text = json_decode(file_get_contents('php://input'), true)['text'] ?? '';
    if (!preg_match('/^[ -~]{1,255}$/D', $key) || !is_string($text) || $text === '') {
        return [400, ['error' => 'a key and a text are required']];
    }
    $note = add_note($key, $text);
    if ($note['text'] !== $text) {
        return [422, ['error' => 'the key was used for another note']];
    }
    return [201, $note];
}

try {
    [$status, $body] = route();
} catch (RuntimeException $failure) {
    [$status, $body] = [503, ['error' => $failure->getMessage()]];
}
$json = json_encode($body);
http_response_code($status);
header('Content-Type: application/json');
header('Content-Length: ' . strlen($json));
echo $json;
