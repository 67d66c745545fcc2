@echo off
rem The sightline command of the packaged app on Windows. It runs on the app's own Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\Sightline.exe" "%~dp0..\resources\app\bin\sightline.js" %*
exit /b %errorlevel%
