# Describes what PowerShell's parser finds in each text, or what a command's parameters are. It runs none of them.
using namespace System.Management.Automation.Language
param([string]$Question, [string]$File)

function Constant($node) {
    if ($node -is [StringConstantExpressionAst]) { return '=' + $node.Value }
    if ($node -is [ConstantExpressionAst]) { return '=' + $node.Extent.Text }
    '?'
}

$inputs = [IO.File]::ReadAllText($File) | ConvertFrom-Json -DateKind String
$answers = foreach ($text in $inputs) {
    if ($Question -eq 'command') {
        $command = Get-Command ([WildcardPattern]::Escape($text)) -CommandType Alias, Cmdlet, Function -ErrorAction Ignore
        if ($command -is [Management.Automation.AliasInfo]) { @{ Name = $command.Definition }; continue }
        $parameters = foreach ($p in $command.Parameters.Values) {
            @{ Names = @($p.Name) + $p.Aliases; Switch = $p.SwitchParameter; Positions = @($p.ParameterSets.Values.Position) }
        }
        @{ Name = $command.Name; Parameters = @($parameters); Aliases = @((Get-Alias -Definition $text -ErrorAction Ignore).Name) }
        continue
    }
    $errors = $null
    $tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
    $found = foreach ($node in $tree.FindAll({ $true }, $true)) {
        if ($node -is [CommandAst]) {
            $words = foreach ($element in $node.CommandElements) {
                if ($element -isnot [CommandParameterAst]) { Constant $element; continue }
                '=-' + $element.ParameterName
                if ($element.Argument) { Constant $element.Argument }
            }
            'run ' + ($words -join ' ')
        }
        elseif ($node -is [InvokeMemberExpressionAst]) { 'call ' + (Constant $node.Member) }
        elseif ($node -is [FileRedirectionAst]) { 'write ' + (Constant $node.Location) }
        elseif ($node -is [AssignmentStatementAst]) { 'assign' }
        elseif ($node -is [ConvertExpressionAst]) { 'cast' }
    }
    @{ Failed = $errors.Count -gt 0; Found = @($found) }
}
ConvertTo-Json @($answers) -Depth 6 -Compress -EscapeHandling EscapeNonAscii
