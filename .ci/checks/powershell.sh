# What rulec finds in PowerShell text agrees with PowerShell's own parser, and its cmdlets with Get-Command. No text is run.
# Tier: oracles
need_conda powershell powershell=7.6.6
export DOTNET_ROOT=$TOOLS/powershell/lib/dotnet
go test -count=1 -run TestAgainstPowerShell ./runtime/powershell -pwsh "$TOOLS/powershell/bin/pwsh"
