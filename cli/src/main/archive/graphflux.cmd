@echo off
rem Runs the graphflux command from an unpacked archive. GRAPHFLUX_OPTS adds JVM options.
setlocal
set "lib=%~dp0..\lib"
set "java=java"
if defined JAVA_HOME set "java=%JAVA_HOME%\bin\java"

rem A dry run loads the main class, which a JDK older than 25 cannot.
"%java%" --dry-run -cp "%lib%\*" io.graphflux.cli.Main >nul 2>&1
if errorlevel 1 (
  echo GraphFlux needs JDK 25 or newer. Get one from https://adoptium.net, and set JAVA_HOME to its folder. 1>&2
  exit /b 2
)
"%java%" "@%lib%\jvm.options" -Xlog:disable -Xlog:all=warning:stderr %GRAPHFLUX_OPTS% -cp "%lib%\*" io.graphflux.cli.Main %*
exit /b %errorlevel%
